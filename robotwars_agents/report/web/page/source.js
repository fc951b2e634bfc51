// Where the page's data comes from: the document itself, and the server if there is one.

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
let packed = embedded("packed");
const PATIENCE_MILLISECONDS = 10_000;
const NOT_IN_THE_FILE = "It is not in this file.";

export const isServed = packed === null;
// The names that lead to this page: of a run in a list, and then of a suite in a league.
export const runs = new URLSearchParams(location.search).getAll("run");
export const runQuery = (names, more = {}) =>
  `?${new URLSearchParams([...Object.entries(more), ...names.map((name) => ["run", name])])}`;
let server = null;

const unpack = (text) => {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
};

// A file that lists runs has each one's own data packed inside it.
export async function loadData() {
  let data = embedded("data");
  for (const run of isServed ? [] : runs) {
    if (!canOpen(run)) return { kind: "problem", why: NOT_IN_THE_FILE, link_text: "All runs" };
    [data, packed] = await unpack(packed[run]);
  }
  ({ server } = data);
  return data;
}

export const canOpen = (key) => isServed || Object.hasOwn(packed, key);

// What the server says when it cannot read its folder.
class Refusal extends Error {}

export async function ask(path, query) {
  const response = await fetch(path + runQuery(runs, { ...query, server }));
  const isAnother = response.headers.get("Server-Id") !== server;
  const body = await response.json();
  // Another command has this port now, or another run this folder.
  // A resume sends its whole match, as it may be gone by a reload.
  if (isAnother && !("frame" in query && body.header)) {
    location.reload();
    return new Promise(() => {}); // Its answer is not for this page.
  }
  server = response.headers.get("Server-Id");
  if (!response.ok) throw new Refusal(body);
  return body;
}

// Says whether the reply arrived. A 409 means that its question had been answered already.
export async function sendAnswer(number, reply) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ number, reply }) };
  const response = await fetch("/answer", { ...request, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).catch(() => null);
  return Boolean(response?.ok || response?.status === 409);
}

export function loadMatch(key) {
  if (isServed) return ask("/reel", { match: key });
  if (!canOpen(key)) return Promise.reject(new Refusal(NOT_IN_THE_FILE));
  return unpack(packed[key]);
}

// Asks again and again, and never gives up, since a resume may bring the server back.
export async function poll({ request, onAnswer, onFailure, pause }) {
  for (;;) {
    await request().then(onAnswer, (error) => onFailure(error instanceof Refusal ? error.message : null));
    await new Promise((resolve) => setTimeout(resolve, pause()));
  }
}
