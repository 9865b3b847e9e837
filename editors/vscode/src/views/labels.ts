// How turns and restores are named, the same in every view.
import { MarkdownString } from "vscode";

import type { Change, PastRestore, Turn } from "../protocol";
import { age, count, dotted, markdown, plain } from "../text";

export const CHANGE_ICONS: Record<Change, string> = {
  added: "diff-added",
  modified: "diff-modified",
  deleted: "diff-removed",
};

export function promptOf(turn: Turn, limit = 200): string {
  return plain(turn.prompt, limit) || "(no prompt)";
}

/** What tells turns apart where the prompts are only "yes". */
export function replyOf(turn: Turn, limit = 200): string | undefined {
  return turn.reply ? `↳ ${plain(turn.reply, limit)}` : undefined;
}

export function turnIcon(turn: Turn): string {
  if (turn.failure) return "error";
  if (!turn.active) return "circle-slash";
  return { open: "loading~spin", interrupted: "debug-pause", done: "git-commit" }[turn.state];
}

/** Such as `codex · 5 min ago · 2 files · +10 −3`. */
export function turnFacts(turn: Turn): string {
  return dotted(
    turnState(turn),
    turn.agent && plain(turn.agent, 30),
    age(turn.startedAt),
    count(turn.files.length, "file"),
    turn.addedLines !== null && `+${turn.addedLines} −${turn.removedLines ?? 0}`,
  );
}

export function turnState(turn: Turn): string | undefined {
  if (turn.failure) return "not recorded";
  if (!turn.active) return "undone";
  return { open: "working", interrupted: "interrupted", done: undefined }[turn.state];
}

export function turnCard(turn: Turn, facts = turnFacts(turn)): MarkdownString {
  const paragraphs = [
    `**Turn ${turn.turn}** · ${markdown(facts)}`,
    markdown(turn.prompt, 1000),
    turn.reply && `↳ ${markdown(turn.reply, 1000)}`,
    turn.failure && `Cannot be rewound: ${markdown(turn.failure, 500)}`,
  ];
  return new MarkdownString(paragraphs.filter(Boolean).join("\n\n"));
}

/** Such as `Rewind to before turn 3`. */
export function restoreName({ operation, target }: Pick<PastRestore, "operation" | "target">): string {
  const noun = /^\d+$/.test(target) ? "turn " : /^\d+\.\d+$/.test(target) ? "action " : "";
  const what = noun + plain(target, 60);
  const names: Record<string, string> = {
    rewind: `Rewind to before ${what}`,
    undo: `Undo ${what}`,
    revert: `Revert ${what}`,
    restore: `Restore ${noun && "the start of "}${what}`,
    redo: "Redo",
  };
  return names[operation] ?? "Finished the interrupted restore";
}
