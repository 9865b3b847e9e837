// Reports opencode's turns to Hutch. Written by `hutch install opencode`, which overwrites any edits.
import { spawn } from "node:child_process";

const PROGRAM = "hutch-hook";
const TIMEOUT_MS = 30000;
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
  const report = (call) => (queue = queue.then(() => run({ directory, pid: process.pid, ...call })));

  return {
    "chat.message": async (input, output) => {
      sessions.add(input.sessionID);
      const parts = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const message = { id: output.message.id };
      const answer = await report({ hook: "chat.message", input, output: { message, parts } });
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
    "tool.execute.after": async (input) => {
      await report({ hook: "tool.execute.after", input });
    },
    event: async ({ event }) => {
      if (EVENTS.has(event.type)) await report({ hook: "event", event });
    },
    dispose: async () => {
      for (const sessionID of sessions) report({ hook: "dispose", input: { sessionID } });
      await queue;
    },
  };
};
