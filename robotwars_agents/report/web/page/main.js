// Decides what to show from the data and the address, and keeps a served page up to date.

import { address } from "./address.js";
import { card, html, note, show, showAgain } from "./dom.js";
import { pressKey } from "./keys.js";
import { withLooks } from "./looks.js";
import { entrantLooks, reportPage } from "./report.js";
import { ask, isServed, loadData, loadMatch, poll, runs } from "./source.js";
import { restoreTheme } from "./theme.js";
import { Viewer } from "./viewer.js";

const POLL_MILLISECONDS = { live: 250, idle: 1000, report: 2000 };
const root = document.body.appendChild(html("div", {}));
let viewer = null;

function mount(update, options) {
  viewer?.playback.pause();
  viewer = new Viewer(update, options);
  show(root, viewer.node);
  document.title = `${update.header.title}: ${update.header.players.map((player) => player.name).join(" v ")}`;
  viewer.open();
}

function showFailure(title, why, link) {
  show(root, html("div", { class: "page failure" }, card(title, note(why), link)));
  document.title = title;
}

// A page that could not be opened. If it is served, it opens as soon as it can.
function showProblem({ why, link_text: text }) {
  const isFirstPage = runs.length === 0 && location.pathname === "/";
  const link = html("a", { href: isServed ? "/" : "?" }, isFirstPage ? "Try again" : text);
  showFailure("This page cannot be opened", why, link);
  if (!isServed) return;
  poll({
    request: () => fetch(location.href),
    onAnswer(response) {
      if (response.ok) location.reload();
    },
    onFailure() {},
    pause: () => POLL_MILLISECONDS.report,
  });
}

function showMatch(data) {
  mount(data, { isLive: isServed });
  addEventListener("hashchange", () => viewer.open());
  if (!isServed) return;
  poll({
    request: () => ask("/reel", { frame: viewer.match.frames.length, ...(viewer.match.update.is_whole && { whole: 1 }) }),
    onAnswer(update) {
      if (!update.header) return viewer.receive(update);
      // The match has been resumed, or a person's match is over and all of it can now be shown.
      const wasKeepingUp = viewer.playback.isPlaying || viewer.index === viewer.match.last || !viewer.match.update.is_whole;
      mount(update, { isLive: true });
      if (!wasKeepingUp) return null;
      return viewer.match.isUnderWay ? viewer.goToThePresent() : viewer.seek(Infinity);
    },
    onFailure: (problem) => viewer.disconnect(problem),
    pause: () => (viewer.match.isUnderWay ? POLL_MILLISECONDS.live : POLL_MILLISECONDS.idle),
  });
}

function showReport(data) {
  let [report, problem] = [data, null];
  let [page, back, scrolled, focused, width] = [null, "#", 0, null, innerWidth];
  const isShown = () => !address.read().has("match");

  function draw() {
    const fresh = reportPage(report, problem);
    page = page ? showAgain(page, fresh) : html("div", { class: "page" }, fresh);
    if (!page.isConnected) show(root, page);
    document.title = page.querySelector("h1").textContent;
  }

  async function route(event) {
    const key = address.read().get("match");
    if (viewer && viewer.key === key) return viewer.open();
    viewer?.playback.pause();
    viewer = null;
    if (page?.isConnected) {
      [back, scrolled] = [new URL(event.oldURL).hash || "#", scrollY];
      focused = document.activeElement.dataset.key;
    }
    if (key === null) {
      draw();
      if (focused) [...page.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
      return scrollTo(0, scrolled);
    }
    try {
      const update = await loadMatch(key);
      update.header.players = withLooks(update.header.players, entrantLooks(report));
      if (address.read().get("match") === key) mount(update, { key, back });
    } catch (error) {
      showFailure("This match cannot be opened", error.message, html("a", { href: back }, "Back to the report"));
    }
    return scrollTo(0, 0);
  }

  function change(latest, latestProblem) {
    // Drawing would close a list that the reader has open, so the next poll tries again.
    const isChoosing = document.activeElement.matches("select") && latest.status === "playing";
    if (isChoosing || (latest.version === report.version && latestProblem === problem)) return;
    [report, problem] = [latest, latestProblem];
    if (isShown()) draw();
  }

  addEventListener("hashchange", route);
  addEventListener("resize", () => { // How many columns a table has depends on the width.
    if (innerWidth !== width && isShown()) draw();
    width = innerWidth;
  });
  route();
  if (!isServed) return;
  poll({
    request: () => ask("/report", { version: report.version }),
    onAnswer: (latest) => change(latest.kind ? latest : report, null),
    onFailure: (said) => change(report, said ?? (report.status === "finished" ? null : "Not connected: this page no longer follows its folder.")),
    pause: () => POLL_MILLISECONDS.report,
  });
}

const PAGES = { match: showMatch, report: showReport, problem: showProblem };

restoreTheme();
addEventListener("keydown", (event) => viewer && pressKey(viewer, event));
loadData().then((data) => PAGES[data.kind](data));
