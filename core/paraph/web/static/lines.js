// Requests to a Paraph server, and its streams of JSON lines.

const SILENCE_MS = 6000; // three missed heartbeats

export class Refusal extends Error {
  constructor(status, { error, message }) {
    super(message);
    this.status = status;
    this.reason = error;
  }
}

export async function send(url, key, options) {
  const response = await fetch(url, { ...options, headers: { Authorization: `Bearer ${key}` } });
  if (!response.ok) throw new Refusal(response.status, await response.json());
  return response;
}

// Calls onLine with each line, until the stream ends, falls silent or is stopped.
export async function readLines(url, key, onLine, stopped) {
  const stop = new AbortController();
  let silence = setTimeout(() => stop.abort(), SILENCE_MS);
  try {
    const response = await send(url, key, { signal: AbortSignal.any([stop.signal, stopped]) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(silence);
      silence = setTimeout(() => stop.abort(), SILENCE_MS);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) onLine(JSON.parse(line));
    }
  } finally {
    clearTimeout(silence);
    stop.abort();
  }
}

export const beforeRetry = () => new Promise((resolve) => setTimeout(resolve, 500));
