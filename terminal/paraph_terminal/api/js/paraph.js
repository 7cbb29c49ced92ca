// Takes a signature from a web page. paraph.d.ts describes each function.

import { Ink } from "./ink.js";
import { Refusal, beforeRetry, readLines, send } from "./lines.js";

export { Refusal };

const API = new URL("../", import.meta.url);
const PATIENCE_MS = 120_000; // for a terminal that is restarting
const inks = new WeakMap();

const isPassing = (error) => !(error instanceof Refusal) || [429, 503].includes(error.status);

async function call(path, { ticket }, method = "GET", body = undefined) {
  const response = await send(new URL(path, API), ticket, { method, body: JSON.stringify(body) });
  return response.status === 204 ? undefined : response.json();
}

const about = (action, { reference }) => `${action}/${encodeURIComponent(reference)}`;

export const read = (issued) => call(about("attempts", issued), issued);
export const start = (issued, options = {}) => attempt(issued, options, false);
export const resume = (issued, options = {}) => attempt(issued, options, true);

function attempt(issued, options, mayHaveStarted) {
  const over = new AbortController();
  const started = Promise.withResolvers();
  const state = { mayHaveStarted, isCancelled: false, onStart: started.resolve };
  const result = outcome(issued, options, state).finally(() => {
    over.abort();
    started.resolve();
  });
  started.promise.then(() => watch(issued, options, over.signal));
  // A lost press needs no report: the result tells what became of the attempt.
  const press = (action, method) => started.promise.then(() => call(about(action, issued), issued, method)).then(() => {}, () => {});
  return {
    result,
    clear: () => press("clear", "POST"),
    done: () => press("done", "POST"),
    cancel() {
      state.isCancelled = true;
      return press("attempts", "DELETE");
    },
  };
}

// Asking again is always safe, since the store lets each reference end only once.
async function outcome(issued, { signatures, page }, state) {
  for (let lostAt = null, mustStart = !state.mayHaveStarted; ; ) {
    try {
      const report = mustStart
        ? await call("tickets/use", issued, "POST", signatures && { signatures, page })
        : await call(`${about("attempts", issued)}?wait=25`, issued);
      if (report.state === "ended") return report;
      [lostAt, mustStart, state.mayHaveStarted] = [null, false, true];
      state.onStart();
      if (state.isCancelled) return await call(about("attempts", issued), issued, "DELETE");
    } catch (error) {
      lostAt ??= performance.now();
      if (performance.now() - lostAt > PATIENCE_MS) throw error;
      if (error.reason === "unknown-reference" && !state.isCancelled) {
        mustStart = true;
        continue;
      }
      if (error.reason === "ticket-spent" && state.mayHaveStarted) mustStart = false;
      else if (isPassing(error)) [mustStart, state.mayHaveStarted] = [false, true];
      else throw error;
      await beforeRetry();
    }
  }
}

async function watch(issued, { canvas, onPrompt }, over) {
  if (canvas && !inks.has(canvas)) inks.set(canvas, new Ink(canvas));
  const ink = inks.get(canvas);
  const onLine = ({ view, ink: points }) => {
    if (view) ink?.wipe();
    if (view?.state === "signing") {
      if (canvas) canvas.style.aspectRatio = 1 / view.aspect;
      onPrompt?.({ number: view.number ?? 1, total: view.total ?? 1, again: view.again ?? false, left_s: view.left_s });
    }
    if (points) ink?.flow(points);
  };
  while ((canvas || onPrompt) && !over.aborted) {
    await readLines(new URL(about("live", issued), API), issued.ticket, onLine, over).catch(() => {});
    await beforeRetry();
  }
}
