// Numbers as text. They are rounded as the terminal rounds them, so that the two always agree.

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// A value that is exactly halfway goes to the even digit, where `toFixed` would round it up.
export function fixed(value, digits = 2) {
  if (value === null || value === undefined) return "–";
  const exact = value.toFixed(100);
  const cut = exact.length - 100 + digits;
  const kept = exact.slice(0, cut).replace(/\.$/, "");
  const text = /^50*$/.test(exact.slice(cut)) && kept.at(-1) % 2 === 0 ? kept : value.toFixed(digits);
  return Number(text) === 0 ? (0).toFixed(digits) : text; // Else a tiny loss would be "-0.00".
}

// A change, with its sign. One that rounds to zero has none.
export function signed(value, digits = 2) {
  const size = fixed(Math.abs(value), digits);
  if (Number(size) === 0) return size;
  return (value < 0 ? "−" : "+") + size;
}

const grouped = (digits) => digits.replace(/^\d+/, (units) => Number(units).toLocaleString("en"));

export const whole = (value) => (value === null ? "unknown" : grouped(fixed(value, 0)));
export const plural = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
export const percent = (share) => `${100 * share}%`;
export const seconds = (value) => (value < 1 ? `${whole(value * 1000)} ms` : `${fixed(value, 1)} s`);
export const endingText = (ending) => ending.replace(/[-_]/g, " ");

// How many decimal places it takes to show the first digit of a number.
export const decimalsOf = (value) => clamp(-Math.floor(Math.log10(value) + 1e-9), 0, 12);

export function dollars(cost, digits) {
  if (cost === null) return "unknown";
  if (!cost) return "$0";
  return `$${grouped(fixed(cost, digits ?? (cost >= 1 ? 2 : cost >= 0.0001 ? 4 : decimalsOf(cost) + 1)))}`;
}
