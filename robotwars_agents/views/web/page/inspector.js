// One decision in full: what the player was sent, what it said, and what that came to.

const block = (title, text) => text && html("div", { class: "block" }, html("h3", {}, title), html("pre", { tabindex: 0 }, text));
const folded = (title, text) => text && html("details", {}, html("summary", {}, title), html("pre", { tabindex: 0 }, text));
const facts = (pairs) => html("dl", { class: "facts" }, pairs.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);

function decisionDetails(player, made) {
  if (!made) return note("It has not been asked yet.");
  const replies = made.replies ?? [];
  const total = (key) => (replies.some((reply) => reply[key] === null) ? null : replies.reduce((sum, reply) => sum + reply[key], 0));
  const spent = player.system ? [["Tokens in", whole(total("input_tokens"))], ["Tokens out", whole(total("output_tokens"))], ["Cost", dollars(total("cost_usd"))]] : [];
  return [
    html("p", { class: made.is_bad ? "verdict bad" : "verdict" }, html("strong", {}, made.action), (made.why || made.mistake) && html("span", {}, made.why ?? `A mistake: it ${made.mistake}.`)),
    replies.length ? facts([...spent, ["Latency", seconds(total("seconds"))]]) : note(made.is_scripted ? "The puzzle made this move for it." : "It reads no prompt, and decides from the board that it knew."),
    block("Its notes after this decision", made.notes),
    block("Attempts that failed", made.failures?.join("\n")),
    replies.map((reply, attempt) => {
      const nth = replies.length > 1 ? `, attempt ${attempt + 1}` : "";
      return [
        block(`Reasoning${nth}`, reply.reasoning),
        block(`Raw reply${nth}${reply.finish === "stop" ? "" : ` (${reply.finish})`}`, reply.text || " "),
        block(`Prompt${nth}`, reply.report),
      ];
    }),
    block("Its reply was begun for it", player.lead_in),
  ];
}
