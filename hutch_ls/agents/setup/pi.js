// Reports pi's turns to Hutch. Written by `hutch install pi`, which overwrites any edits.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const PROGRAM = "hutch-hook";
const OPTIONS = { timeout: 30000, killSignal: "SIGKILL", windowsHide: true };

// Resolves to the hook's answer, or to null: a rejection would block the tool.
function run(payload) {
  return new Promise((resolve) => {
    const child = execFile(PROGRAM, ["pi"], OPTIONS, (_, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => null);
}

function textOf({ content }) {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

// Shared by the user's copy of this file and a project's, so that both give a run one name.
const shared = (globalThis.hutch ??= { run: null, parent: parentSession() });

// A subagent is a pi that another has started as its own child.
function parentSession() {
  const [pid, session] = (process.env.HUTCH_PI_SESSION ?? "").split(" ");
  return Number(pid) === process.ppid ? session : undefined;
}

export default function hutch(pi) {
  // pi does not wait for every handler, so a queue keeps the calls in order.
  let queue = Promise.resolve();
  function report(ctx, hook_event_name, fields) {
    const session = { session_id: ctx.sessionManager.getSessionId(), parent: shared.parent };
    const payload = { hook_event_name, ...session, cwd: ctx.cwd, pid: process.pid, ...fields };
    return (queue = queue.then(() => run(payload)));
  }
  // The calls that are announced and not over, and those of them that have run.
  const calls = new Map();
  const executed = new Set();
  let awaitsOwnPrompt = false;
  let reply = null;

  pi.on("before_agent_start", async (event, ctx) => {
    process.env.HUTCH_PI_SESSION = `${process.pid} ${shared.parent ?? ctx.sessionManager.getSessionId()}`;
    const synthetic = event.messageType === "custom";
    awaitsOwnPrompt = !synthetic;
    reply = null;
    shared.run ??= randomUUID();
    const answer = await report(ctx, event.type, { prompt: event.prompt, run: shared.run, synthetic });
    if (answer?.notice) ctx.ui.notify(`Hutch: ${answer.notice}`, answer.isWhole ? "info" : "warning");
    if (answer?.notes) return { message: { customType: "hutch", content: answer.notes, display: false } };
  });

  // Any other message of the person's was queued during the run.
  pi.on("message_start", async ({ type, message }, ctx) => {
    if (message.role !== "user") return;
    if (awaitsOwnPrompt) awaitsOwnPrompt = false;
    else await report(ctx, type, { prompt: textOf(message), run: shared.run });
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") reply = message;
  });

  pi.on("tool_call", async ({ type, toolName, toolCallId, input }, ctx) => {
    const tool_input = { path: input.path, command: input.command };
    calls.set(toolCallId, { tool_name: toolName, tool_use_id: toolCallId, tool_input });
    await report(ctx, type, calls.get(toolCallId));
  });

  // pi has no permission dialog of its own, but another extension may hold the calls back with one.
  pi.on("ui_prompt_start", ({ type }, ctx) => {
    for (const call of calls.values()) report(ctx, type, call);
  });

  pi.on("tool_result", ({ toolCallId }) => {
    executed.add(toolCallId);
  });

  pi.on("tool_execution_end", async ({ type, toolCallId, isError, durationMs }, ctx) => {
    const call = calls.get(toolCallId);
    const hasRun = executed.delete(toolCallId) || durationMs !== undefined;
    if (!calls.delete(toolCallId)) return;
    if (!hasRun) report(ctx, "tool_blocked", call);
    await report(ctx, type, { ...call, failed: isError, duration_ms: durationMs });
  });

  pi.on("agent_settled", async ({ type, aborted }, ctx) => {
    shared.run = null;
    const interrupted = aborted || reply?.stopReason === "error";
    await report(ctx, type, { interrupted, last_assistant_message: reply && textOf(reply) });
  });

  pi.on("session_shutdown", async ({ type, reason }, ctx) => {
    shared.run = null;
    if (reason !== "reload") await report(ctx, type);
  });
}
