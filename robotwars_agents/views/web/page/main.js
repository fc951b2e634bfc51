// Decides what to show from the data and the address, and keeps a live match up to date.

const POLL_MILLISECONDS = 250;
const [data, packed] = ["data", "packed"].map((id) => JSON.parse(document.getElementById(id).textContent));
const root = document.body.appendChild(html("div", {}));
let viewer = null;

async function fetchFrames(query) {
  const response = await fetch(`/reel?${new URLSearchParams(query)}`);
  const body = await response.json();
  if (!response.ok) throw new Error(body);
  return body;
}

function unpackFrames(key) {
  const bytes = Uint8Array.from(atob(packed[key]), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function mount(update, options, isLive) {
  viewer?.pause();
  viewer = new Viewer(update, options);
  show(root, viewer.node);
  document.title = `${viewer.header.title}: ${viewer.header.players.map((player) => player.name).join(" v ")}`;
  viewer.open(isLive);
}

function showMatch() {
  const send = (number, reply) =>
    fetch("/answer", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ number, reply }) }).catch(() => {});
  const poll = async () => {
    try {
      const update = await fetchFrames({ frame: viewer.frames.length, ...(viewer.update.is_whole && { whole: 1 }) });
      if (update.header) { // A person's match is over, and all of it can now be shown.
        mount(update, { send }, true);
        viewer.seek(Infinity);
      } else viewer.receive(update);
      setTimeout(poll, update.state === "playing" ? POLL_MILLISECONDS : 4 * POLL_MILLISECONDS);
    } catch { // The command has ended. What was received can still be watched.
      viewer.isLive = false;
      viewer.receive({ ...viewer.update, frames: [], question: null });
      viewer.drawPanels();
    }
  };
  const isServed = packed === null;
  mount(data, { send }, isServed);
  if (isServed) poll();
  addEventListener("hashchange", () => viewer.open(viewer.isLive));
}

function showReport() {
  const canOpen = (key) => packed === null || Object.hasOwn(packed, key);
  const page = data.improvement ? improvementPage(data, canOpen) : new Report(data, canOpen).page();
  let scrolled = 0;
  const route = async () => {
    const match = address.read().get("match");
    if (viewer && viewer.match === match) return viewer.open(false);
    viewer?.pause();
    if (page.isConnected) scrolled = scrollY;
    viewer = null;
    if (match === null) {
      document.title = show(root, page).querySelector("h1").textContent;
      return scrollTo(0, scrolled);
    }
    try {
      const update = await (packed ? unpackFrames(match) : fetchFrames({ match }));
      if (address.read().get("match") === match) mount(update, { match }, false);
    } catch (error) {
      show(root, html("div", { class: "page" }, card("This match cannot be opened", note(packed ? "It is not in this file." : error.message), html("a", { href: "#" }, "Back to the report"))));
    }
    return scrollTo(0, 0);
  };
  addEventListener("hashchange", route);
  route();
}

addEventListener("keydown", (event) => viewer?.press(event));
if (data.kind === "match") showMatch();
else showReport();
