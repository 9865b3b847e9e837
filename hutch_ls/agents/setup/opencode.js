// Reports opencode's turns to Hutch. Written by `hutch install opencode`, which overwrites any edits.
import { spawn } from "node:child_process";

const PROGRAM = "hutch-hook";
const TIMEOUT_MS = 30000;
const TOAST_MS = 10000;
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

export const Hutch = async ({ client, directory }) => {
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
  // The message before which opencode's own /undo has put each session's files.
  const reverts = new Map();

  function reportEvent(event) {
    const { id, sessionID, requestID, tool, part, info } = event.properties ?? {};
    if (event.type === "permission.asked" && tool) {
      dialogs.set(id, tool.callID);
      report({ hook: "event", event });
    } else if (event.type === "permission.replied" && dialogs.has(requestID)) {
      report({ hook: "event", event, callID: dialogs.get(requestID) });
      dialogs.delete(requestID);
    } else if (event.type === "message.part.updated" && part?.state?.status === "error") {
      report({ hook: "event", event });
    } else if (event.type === "message.part.updated" && part?.type === "text" && part.time?.end) {
      replies.set(part.sessionID, part.text);
    } else if (event.type === "session.updated") {
      const messageID = info.revert?.messageID ?? null;
      const input = { sessionID: info.id, messageID };
      if (messageID !== reverts.get(info.id)) report({ hook: "revert", input });
      reverts.set(info.id, messageID);
    } else if (EVENTS.has(event.type)) {
      report({ hook: "event", event, reply: replies.get(sessionID) });
      replies.delete(sessionID);
    }
  }

  return {
    "chat.message": async (input, output) => {
      sessions.add(input.sessionID);
      reverts.set(input.sessionID, null);
      const parts = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const message = { id: output.message.id };
      const synthetic = output.parts.length > 0 && output.parts.every((part) => part.synthetic);
      const answer = await report({ hook: "chat.message", input, output: { message, parts, synthetic } });
      if (answer?.notice) {
        const variant = answer.isWhole ? "success" : "warning";
        const body = { title: "Hutch", message: answer.notice, variant, duration: TOAST_MS };
        client.tui.showToast({ body }).catch(() => {});
      }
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
      await report({ hook: "tool.execute.before", input, output });
    },
    "tool.execute.after": async (input, output) => {
      const metadata = { exit: output?.metadata?.exit };
      await report({ hook: "tool.execute.after", input, output: { metadata } });
    },
    event: async ({ event }) => {
      reportEvent(event);
      await queue;
    },
    dispose: async () => {
      for (const sessionID of sessions) report({ hook: "dispose", input: { sessionID } });
      await queue;
    },
  };
};
