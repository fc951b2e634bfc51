// A sweep's short answer, and each factor's effect.

function sweepAnswer({ best, best_value: bestValue, margin }, cards) {
  const described = (id) => {
    const each = cards.find((other) => other.id === id);
    return `scores ${fixed(each.score)}${each.cost_per_match ? ` at ${dollars(each.cost_per_match)} a match` : ""}`;
  };
  const contenders = cards.filter((each) => each.ranks[0] === 1).length;
  const sentences = [
    `It ${described(best)}.`,
    contenders > 1 && `${contenders} of the ${cards.length} could still be first.`,
    bestValue && `The best for the money, being the cheapest within ${margin} of that, is ${bestValue}, which ${described(bestValue)}.`,
  ];
  return [`${best} scores highest`, sentences.filter(Boolean).join(" ")];
}

const effectsTable = (effects) => table("", ["Factor", "Level", "Against", "Effect", "95% interval"], effects.map(({ factor, level, against, difference, interval }) =>
  html("tr", { class: interval[0] > 0 || interval[1] < 0 ? "won" : "" }, rowHead(factor),
    [level, against, signed(difference), interval.map((bound) => signed(bound)).join(" to ")].map((text) => html("td", {}, text)))));
