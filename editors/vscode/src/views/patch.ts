import { Range } from "vscode";

import type { FileDiff, Words } from "../protocol";
import { count, dotted, plain } from "../text";
import { wordRange } from "./highlights";
import { takenBackOf } from "./labels";
import { renameOf, withoutOldNames } from "./renames";

const CONTEXT = 2;
const MAX_ROWS = 5000;
const MAX_COLUMNS = 1000;

export type Paint = "heading" | "quiet" | "added" | "removed" | "addedWords" | "removedWords";

/** The diffs of several files as one page to read. */
export class Patch {
  readonly rows: string[] = [];
  readonly paint: [Paint, Range][] = [];

  constructor(
    title: string,
    diffs: FileDiff[],
    readonly margin: number,
  ) {
    for (let row = 0; row < margin; row++) this.add("");
    this.add(title, "quiet");
    const files = withoutOldNames(diffs);
    for (const [index, file] of files.entries()) {
      this.add("");
      if (this.isFull()) {
        this.add(`… and ${count(files.length - index, "more file")}`, "quiet");
        break;
      }
      this.addFile(file);
    }
  }

  private addFile(file: FileDiff): void {
    const facts = dotted(
      renameOf(file) ?? (file.change !== "modified" && file.change),
      file.binary && "binary",
      file.unsaved && "unsaved",
      file.note,
      takenBackOf(file),
    );
    this.add(plain(file.path, 500) + (facts && `  (${facts})`), "heading");

    const lines = (file.newText ?? "").replace(/\r?\n$/, "").split(/\r?\n/);
    let next = 1;
    const addContext = (end: number) => {
      for (; next < end && next <= lines.length && file.newText; next++)
        this.add(`  ${lines[next - 1] ?? ""}`);
    };
    for (const [index, hunk] of file.hunks.entries()) {
      if (this.isFull()) return;
      if (hunk.newStart - CONTEXT > next) {
        next = hunk.newStart - CONTEXT;
        this.add(`⋯ line ${next}`, "quiet");
      }
      addContext(hunk.newStart);
      if (hunk.takenBack && file.takenBack === "part") this.add("⋯ this hunk was taken back", "quiet");
      this.addSide("removed", hunk.oldStart, hunk.oldLines, hunk.oldWords);
      this.addSide("added", hunk.newStart, hunk.newLines, hunk.newWords);
      next = hunk.newStart + hunk.newLines.length;
      addContext(Math.min(next + CONTEXT, file.hunks[index + 1]?.newStart ?? Infinity));
    }
  }

  private addSide(side: "added" | "removed", start: number, lines: string[], changed: Words[]): void {
    const firstRow = this.rows.length;
    const shown = lines.slice(0, Math.max(0, MAX_ROWS - firstRow));
    for (const line of shown) this.add(`${side === "added" ? "+" : "-"} ${line}`, side);
    if (shown.length < lines.length)
      this.add(`… and ${count(lines.length - shown.length, "more line")}`, "quiet");
    for (const words of changed) {
      const line = shown[words.line - start];
      if (line === undefined || words.start > MAX_COLUMNS) continue;
      this.paint.push([
        `${side}Words`,
        wordRange(words, line.slice(0, MAX_COLUMNS), firstRow + words.line - start, 2),
      ]);
    }
  }

  private add(text: string, paint?: Paint): void {
    if (paint) this.paint.push([paint, new Range(this.rows.length, 0, this.rows.length, MAX_COLUMNS)]);
    const row = text.length > MAX_COLUMNS ? `${text.slice(0, MAX_COLUMNS)}…` : text;
    this.rows.push(row.replace(/[\r\u2028\u2029]/g, " "));
  }

  private isFull(): boolean {
    return this.rows.length >= MAX_ROWS;
  }
}
