// How turns and restores are named, the same in every view.
import { MarkdownString } from "vscode";

import type { Change, FileChange, PastRestore, Turn } from "../protocol";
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
  if (!stands(turn)) return "circle-slash";
  return { open: "loading~spin", interrupted: "debug-pause", done: "git-commit" }[turn.state];
}

/** Such as `codex · 5 min ago · 2 files · +10 −3`. A running turn's counts would be out of date. */
export function turnFacts(turn: Turn): string {
  const isCounted = turn.state !== "open";
  return dotted(
    turnState(turn),
    turn.agent && plain(turn.agent, 30),
    age(turn.startedAt),
    isCounted && count(turn.files.length, "file"),
    isCounted && turn.addedLines !== null && `+${turn.addedLines} −${turn.removedLines ?? 0}`,
  );
}

export function turnState(turn: Turn): string | undefined {
  if (turn.failure) return "not recorded";
  if (!turn.active) return "undone";
  if (turn.state === "open") return "working";
  return codeTakenBackOf(turn) ?? (turn.state === "interrupted" ? "interrupted" : undefined);
}

/** Whether anything of its code is left. */
export function stands(turn: Turn): boolean {
  return turn.active && (turn.takenBack !== "all" || turn.state === "open");
}

/** Of a file or a hunk. */
export function takenBackOf(change: Pick<FileChange, "takenBack"> | undefined): string | undefined {
  return change?.takenBack ? { all: "taken back", part: "partly taken back" }[change.takenBack] : undefined;
}

/** Of a turn whose conversation stands. */
export function codeTakenBackOf(turn: Pick<Turn, "takenBack">): string | undefined {
  return turn.takenBack === "all" ? "code taken back" : takenBackOf(turn);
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

/** Such as `Revert hunk 2 of cart.py from turn 4`. */
export function restoreName({ title }: PastRestore): string {
  return plain(title, 120);
}
