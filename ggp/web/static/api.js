// The server: its routes, and a table's websocket.

import { toast } from "./dom.js";
import { afterPress } from "./presses.js";

export const NO_ANSWER = "The server does not answer. Is ggp serve still running?";

/** A `body` is posted: a file as it is, and anything else as JSON. */
export async function ask(path, body) {
  const posting = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`api/${path}`, posting).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok && response.headers.get("Content-Type").startsWith("text/")) return response.text();
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.error ?? `The server failed (${response.status}).`), {
    status: response.status,
  });
}

/** Opens a table and shows it. If `wanted` has a record, the table's entry in the browser's history keeps that. */
export async function openTable(wanted) {
  const from = location.hash;
  const { id, record_games: games } = await ask("tables", wanted);
  if (location.hash !== from) return;
  location.hash = `#/game/${id}`;
  if (games > 1) history.replaceState({ record: { wanted, games } }, "");
}

const TURNED_AWAY = 4000;
const LONGEST_RETRY = 4000;

/** A table's websocket, which connects again whenever it drops. */
export function connect(id, { receive, online, turnedAway }) {
  let socket, timer, sent, answered;
  let delay = 250;
  let queue = [];

  function open() {
    [sent, answered] = [0, null];
    socket = new WebSocket(new URL(`api/tables/${id}/socket`, location.href.replace(/^http/, "ws")));
    socket.onmessage = ({ data }) =>
      afterPress(() => {
        const message = JSON.parse(data);
        delay = 250;
        answered = message.answered;
        online(true);
        receive(message);
        carryOn();
      });
    socket.onclose = ({ code }) =>
      afterPress(() => {
        queue = [];
        if (code === TURNED_AWAY) return turnedAway();
        online(false);
        timer = setTimeout(open, delay);
        delay = Math.min(2 * delay, LONGEST_RETRY);
      });
  }

  function carryOn() {
    while (answered === sent && queue[0]?.ready()) queue.shift().act();
  }

  open();
  return {
    send(message) {
      if (socket.readyState !== WebSocket.OPEN) return toast(NO_ANSWER);
      sent += 1;
      socket.send(JSON.stringify(message));
    },
    /** Quick presses take effect one after another, each on the state that the one before led to. */
    inTurn(act, ready = () => true) {
      if (socket.readyState !== WebSocket.OPEN) return toast(NO_ANSWER);
      queue.push({ act, ready });
      carryOn();
    },
    close() {
      clearTimeout(timer);
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
