// The server, and this browser's note of the games that it opened there.

export async function ask(path, body) {
  const posting = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, posting).catch(() => {
    throw new Error("The server does not answer. Is ggp serve still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.error ?? `The server failed (${response.status}).`), {
    status: response.status,
  });
}

const REMEMBERED = 8;

/** The ids of the tables that this browser has shown, the latest first. */
export function openedTables() {
  try {
    return JSON.parse(localStorage.getItem("tables")) ?? [];
  } catch {
    return [];
  }
}

function remember(tables) {
  try {
    localStorage.setItem("tables", JSON.stringify(tables.slice(0, REMEMBERED)));
  } catch {
    // Without storage a game still survives a reload, as its address names it.
  }
}

export const rememberTable = (id) => remember([...new Set([id, ...openedTables()])]);

export const forgetTable = (id) => remember(openedTables().filter((other) => other !== id));

/** The record last loaded, kept so that one can page through its games. */
export const loaded = { id: null, wanted: null, games: 0 };

export async function openTable(wanted) {
  const from = location.hash;
  const { id, record_games: games } = await ask("tables", wanted);
  if (wanted.record != null) Object.assign(loaded, { id, wanted, games });
  if (location.hash === from) location.hash = `#/game/${id}`;
}

const TURNED_AWAY = 4000;
const LONGEST_RETRY = 4000;

/** A table's websocket, which connects again whenever it drops. */
export function connect(id, { receive, online, turnedAway }) {
  let socket,
    timer,
    closed,
    delay = 250;
  function open() {
    socket = new WebSocket(new URL(`api/tables/${id}/socket`, location.href.replace(/^http/, "ws")));
    socket.onmessage = (event) => {
      delay = 250;
      online(true);
      receive(JSON.parse(event.data));
    };
    socket.onclose = (event) => {
      if (closed) return;
      if (event.code === TURNED_AWAY) return turnedAway();
      online(false);
      timer = setTimeout(open, delay);
      delay = Math.min(2 * delay, LONGEST_RETRY);
    };
  }
  open();
  return {
    send: (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message)),
    close() {
      closed = true;
      clearTimeout(timer);
      socket.onmessage = null;
      socket.close();
    },
  };
}
