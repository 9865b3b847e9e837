// Reports opencode's turns to Hutch. Written by `hutch install opencode`, which overwrites any edits.
import { spawn } from "node:child_process";

const PROGRAM = "hutch-hook";
const TIMEOUT_MS = 30000;
const ABORT_MS = 3000;
const EVENTS = new Set(["session.created", "session.idle", "session.error"]);

// Resolves to the hook's answer, or to null: a rejection would fail the prompt or the tool.
function run(payload) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = spawn(PROGRAM, ["opencode"], { ...options, windowsHide: true });
    const chunks = [];
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => null);
}

export const Hutch = async ({ directory }) => {
  const sessions = new Set();
  // opencode does not wait for `event`, so a queue keeps the calls in order.
  let queue = Promise.resolve();
  const report = (call) => {
    const payload = { directory, pid: process.pid, at: Date.now(), ...call };
    return (queue = queue.then(() => run(payload)));
  };
  // The call that each open permission dialog is about, and what each session's model said last.
  const dialogs = new Map();
  const replies = new Map();
  // By session: its unfinished calls, and the stops that wait for them.
  const running = new Map();
  const stops = new Map();

  function reportStops(sessionID) {
    const held = stops.get(sessionID);
    if (!held) return;
    clearTimeout(held.timer);
    stops.delete(sessionID);
    running.delete(sessionID);
    held.calls.forEach(report);
  }

  // An abort is announced before the command that it kills has ended, and that end shows what is its work.
  function reportStop(sessionID, call) {
    if (!running.get(sessionID)?.size) return report(call);
    if (!stops.has(sessionID)) {
      stops.set(sessionID, { calls: [], timer: setTimeout(reportStops, ABORT_MS, sessionID) });
    }
    stops.get(sessionID).calls.push(call);
  }

  function reportEnd(call) {
    const { sessionID, callID } = call.input;
    running.get(sessionID)?.delete(callID);
    report(call);
    if (!running.get(sessionID)?.size) reportStops(sessionID);
    return queue;
  }

  function reportEvent(event) {
    const { id, sessionID, requestID, reply, tool, part } = event.properties ?? {};
    if (event.type === "permission.asked" && tool) {
      dialogs.set(id, tool.callID);
      report({ hook: event.type, input: { sessionID, callID: tool.callID } });
    } else if (event.type === "permission.replied" && dialogs.has(requestID)) {
      report({ hook: event.type, input: { sessionID, callID: dialogs.get(requestID), reply } });
      dialogs.delete(requestID);
    } else if (event.type === "message.part.updated" && part?.state?.status === "error") {
      // A tool that fails or is denied gets no `tool.execute.after`.
      const input = { sessionID: part.sessionID, tool: part.tool, callID: part.callID, args: part.state.input };
      reportEnd({ hook: "tool.error", input });
    } else if (event.type === "message.part.updated" && part?.type === "text" && part.time?.end) {
      replies.set(part.sessionID, part.text);
    } else if (EVENTS.has(event.type)) {
      reportStop(sessionID, { hook: "event", event, reply: replies.get(sessionID) });
      replies.delete(sessionID);
    }
  }

  return {
    "chat.message": async (input, output) => {
      sessions.add(input.sessionID);
      reportStops(input.sessionID);
      const parts = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const message = { id: output.message.id };
      const synthetic = output.parts.length > 0 && output.parts.every((part) => part.synthetic);
      const answer = await report({ hook: "chat.message", input, output: { message, parts, synthetic } });
      if (answer?.notes) {
        output.parts.push({
          // Parts are ordered by id.
          id: `${output.parts.at(-1)?.id ?? `prt_${message.id.slice(4)}`}hutch`,
          sessionID: input.sessionID,
          messageID: message.id,
          type: "text",
          text: answer.notes,
          synthetic: true,
        });
      }
    },
    "tool.execute.before": async (input, output) => {
      running.set(input.sessionID, (running.get(input.sessionID) ?? new Set()).add(input.callID));
      await report({ hook: "tool.execute.before", input, output });
    },
    "tool.execute.after": async (input, output) => {
      const metadata = { exit: output?.metadata?.exit };
      await reportEnd({ hook: "tool.execute.after", input, output: { metadata } });
    },
    event: async ({ event }) => {
      reportEvent(event);
      await queue;
    },
    dispose: async () => {
      [...stops.keys()].forEach(reportStops);
      for (const sessionID of sessions) report({ hook: "dispose", input: { sessionID } });
      await queue;
    },
  };
};
