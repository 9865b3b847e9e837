import {
  type DecorationOptions,
  MarkdownString,
  OverviewRulerLane,
  Range,
  Selection,
  type TextDocument,
  type TextEditor,
  TextEditorRevealType,
  ThemeColor,
  window,
} from "vscode";

import type { PlacedHunk } from "../protocol";
import { codeBlock, plain } from "../text";
import { tint, wordRange } from "./highlights";

const MAX_HOVER_LINES = 40;

type Place = Pick<PlacedHunk, "line" | "lines">;
type Marked = Place & Pick<PlacedHunk, "oldLines" | "words"> & Partial<Pick<PlacedHunk, "otherLines">>;

/** Hunks drawn in a file: new lines and words tinted, and the old text beside them and on hover. */
export class HunkMarks {
  private readonly added = tint("insertedLine", {
    overviewRulerColor: new ThemeColor("editorOverviewRuler.addedForeground"),
    overviewRulerLane: OverviewRulerLane.Left,
  });
  private readonly words = tint("insertedText");
  private readonly removed = window.createTextEditorDecorationType({
    after: {
      backgroundColor: new ThemeColor("diffEditor.removedLineBackground"),
      color: new ThemeColor("descriptionForeground"),
      margin: "0 0 0 2em",
    },
  });
  private readonly hovers = window.createTextEditorDecorationType({});

  /** Replaces the editor's marks. `heading` opens a hunk's hover. */
  draw<Hunk extends Marked>(
    editor: TextEditor,
    hunks: Hunk[],
    heading: (hunk: Hunk) => MarkdownString,
  ): void {
    const { document } = editor;
    const textOf = (line: number) => document.lineAt(Math.min(line, document.lineCount) - 1).text;
    const words = hunks.flatMap((hunk) => (hunk.oldLines.length ? hunk.words : []));
    editor.setDecorations(
      this.added,
      hunks.filter((hunk) => hunk.lines).flatMap((hunk) => ownRanges(hunk, document)),
    );
    editor.setDecorations(
      this.words,
      words.map((run) => wordRange(run, textOf(run.line), run.line - 1)),
    );
    editor.setDecorations(
      this.removed,
      hunks.flatMap((hunk) => removedText(hunk, document)),
    );
    editor.setDecorations(
      this.hovers,
      hunks.flatMap((hunk) => {
        const hoverMessage = [heading(hunk), ...oldText(hunk, document)];
        return ownRanges(hunk, document).map((range) => ({ range, hoverMessage }));
      }),
    );
  }

  dispose(): void {
    for (const style of [this.added, this.words, this.removed, this.hovers]) style.dispose();
  }
}

/** The hunk's lines; for a removal, the line that follows it. */
export function rangeOf({ line, lines }: Place, document: TextDocument): Range {
  const row = (number: number) => document.lineAt(Math.min(number, document.lineCount) - 1).range;
  return row(line).union(row(line + Math.max(lines, 1) - 1));
}

export function goTo(editor: TextEditor, hunk: Place): void {
  const range = rangeOf(hunk, editor.document);
  editor.selection = new Selection(range.start, range.start);
  editor.revealRange(range, TextEditorRevealType.InCenterIfOutsideViewport);
}

/** A Markdown link. The text that holds it must trust `command`. */
export function commandLink(title: string, command: string, argument: object): string {
  // Encoded twice over, as VS Code decodes a link once to parse it and once more to read the arguments.
  const query = encodeURIComponent(encodeURIComponent(JSON.stringify([argument]))).replace(
    /[()]/g,
    (bracket) => (bracket === "(" ? "%28" : "%29"),
  );
  return `[${title}](command:${command}?${query})`;
}

/** The hunk's range, cut where someone else has written lines since. */
function ownRanges(hunk: Marked, document: TextDocument): Range[] {
  const stops = [...(hunk.otherLines ?? []), hunk.line + Math.max(hunk.lines, 1)];
  return stops.flatMap((stop, index) => {
    const line = (stops[index - 1] ?? hunk.line - 1) + 1;
    return line < stop ? [rangeOf({ line, lines: stop - line }, document)] : [];
  });
}

function oldText({ oldLines }: Marked, document: TextDocument): MarkdownString[] {
  const lines = oldLines.slice(0, MAX_HOVER_LINES).map((line) => line.slice(0, 500));
  if (oldLines.length > lines.length) lines.push("…");
  return lines.length ? [new MarkdownString(codeBlock(lines, document.languageId))] : [];
}

/** VS Code has no virtual lines, so each old line stands after the line that took its place. */
function removedText(hunk: Marked, document: TextDocument): DecorationOptions[] {
  const rows = ownRanges(hunk, document).flatMap(({ start, end }) =>
    Array.from({ length: end.line - start.line + 1 }, (_, offset) => start.line + offset),
  );
  return rows.slice(0, hunk.oldLines.length).map((row, index) => {
    const rest = hunk.oldLines.slice(index, index === rows.length - 1 ? undefined : index + 1);
    const text = plain(rest.find((old) => old.trim()) ?? "", 80) || "(blank)";
    const more = rest.length > 1 ? ` … ${rest.length} lines` : "";
    const { end } = document.lineAt(row).range;
    const contentText = `\u00a0${hunk.lines ? "−" : "↑ −"} ${text}${more}\u00a0`;
    return { range: new Range(end, end), renderOptions: { after: { contentText } } };
  });
}
