// The report's charts. Each is drawn at its real width, so that its text stays readable on a phone.

function ticks(low, high, count) {
  const rough = (high - low || 1) / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((size) => size * power).find((size) => size >= rough);
  const values = [];
  for (let index = Math.ceil(low / step); index * step <= high + step / 1e6; index++) values.push(Number((index * step).toPrecision(10)));
  return values;
}

// `draw` gets the two scales and gives what goes on the axes.
function plot({ label, x, y }, draw) {
  const node = svg("svg", { class: "chart", role: "img", "aria-label": label });
  new ResizeObserver(() => {
    const { width, height } = node.getBoundingClientRect();
    if (!width) return;
    const [left, right, top, bottom] = [42, width - 22, 16, height - 40];
    const across = (value) => left + ((right - left) * (value - x.low)) / (x.high - x.low);
    const up = (value) => bottom - ((bottom - top) * (value - y.low)) / (y.high - y.low);
    show(node,
      ticks(y.low, y.high, 5).map((value) => [
        svg("line", { class: "rule", x1: left, x2: right, y1: up(value), y2: up(value) }),
        svg("text", { class: "tick end", x: left - 8, y: up(value) }, y.format(value))]),
      ticks(x.low, x.high, width / 100).filter(x.keep ?? (() => true)).map((value) =>
        svg("text", { class: "tick", x: across(value), y: bottom + 13 }, x.format(value))),
      svg("text", { class: "tick", x: (left + right) / 2, y: height - 7 }, x.title),
      draw(across, up));
  }).observe(node);
  return node;
}

const percent = (share) => `${100 * share}%`;

const modelAndCost = ({ model, cost_per_match: cost }) => model && html("small", {}, `${model}, ${cost === null ? "unknown cost" : `${dollars(cost)} a match`}`);

function scorePlot(cards, emblem, references) {
  const label = ([bot, score]) => html("small", { style: { left: percent(score), translate: percent(-score) } }, `${bot} ${fixed(score)}`);
  return html("div", { class: "scores" },
    references.map((reference) => html("div", { class: "score scale reference" }, html("span", {}), html("span", {}, label(reference)))),
    cards.map((each, index) => {
      const [low, high] = each.interval;
      return html("div", { class: "score", style: tint(index) },
        html("span", { class: "who" }, each.ranks && html("span", { class: "turn" }, [...new Set(each.ranks)].join("–")), emblem(index), html("span", { class: "name" }, html("strong", {}, each.id), modelAndCost(each))),
        html("span", { class: "track", role: "img", "aria-label": `${fixed(each.score)}, from ${fixed(low)} to ${fixed(high)}` },
          references.map(([, score]) => html("u", { style: { left: percent(score) } })),
          html("i", { style: { left: percent(low), width: percent(high - low) } }), html("b", { style: { left: percent(each.score ?? 0) } })),
        html("span", { class: "figure" }, html("strong", {}, fixed(each.score)), html("small", {}, ` ${fixed(low)}–${fixed(high)}`),
          each.rating && html("small", {}, ` · ${whole(each.rating)}`)));
    }),
    html("div", { class: "score scale" }, html("span", {}), html("span", {}, ["0", "0.5", "1"].map((value) => html("small", {}, value)))));
}

function costPlot(cards, letters) {
  const perMatch = (amount) => (each) => amount(each) / each.matches;
  const isPriced = cards.every((each) => each.cost_usd !== null) && cards.some((each) => each.cost_usd);
  const cost = perMatch(isPriced ? (each) => each.cost_usd : (each) => each.input_tokens + each.output_tokens);
  const most = Math.max(...cards.map(cost));
  if (!most) return note("No entrant called a model, so none cost anything.");
  const x = { low: -most * 0.05, high: most * 1.1, format: isPriced ? dollars : whole, title: isPriced ? "Dollars a match" : "Tokens a match" };
  return [
    plot({ label: "Score against cost", x, y: { low: 0, high: 1, format: (value) => fixed(value, 1) } }, (across, up) => [
      cards.map((each, index) => svg("line", { class: "whisker", style: tint(index), x1: across(cost(each)), x2: across(cost(each)), y1: up(each.interval[0]), y2: up(each.interval[1]) })),
      cards.map((each, index) => svg("g", { transform: `translate(${across(cost(each))} ${up(each.score)})` }, svg("title", {}, each.id), token(index, letters[index])))]),
    note("Higher and further left is better.", !isPriced && " Tokens stand in for dollars, since the models are free or unpriced."),
  ];
}

function narrowingPlot(pairs, margin) {
  const steps = [[0, -1, 1], ...pairs];
  const x = { low: 0, high: pairs.length, format: whole, keep: Number.isInteger, title: "Pairs played" };
  return plot({ label: "The interval for B minus A after each pair", x, y: { low: -1, high: 1, format: (value) => (value ? signed(value, 1) : "0") } }, (across, up) => {
    const edge = (part) => steps.map((step, pair) => [across(pair), up(step[part])]);
    const [left, right] = [across(0), across(pairs.length)];
    return [
      svg("rect", { class: "margin", x: left, width: right - left, y: up(margin), height: up(-margin) - up(margin) }),
      svg("polygon", { class: "band", points: [...edge(2), ...edge(1).reverse()].join(" ") }),
      svg("line", { class: "cursor", x1: left, x2: right, y1: up(0), y2: up(0) }),
      svg("polyline", { style: { "--tint": "var(--accent)" }, points: edge(0).slice(1).join(" ") }),
      svg("text", { class: "tick end", x: right - 4, y: up(0.9) }, "↑ B is better"),
      svg("text", { class: "tick end", x: right - 4, y: up(-0.9) }, "↓ A is better"),
    ];
  });
}
