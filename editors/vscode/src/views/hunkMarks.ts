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
type Marked = Place & Pick<PlacedHunk, "oldLines" | "words">;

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
      hunks.filter((hunk) => hunk.lines).map((hunk) => rangeOf(hunk, document)),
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
      hunks.map((hunk) => ({
        range: rangeOf(hunk, document),
        hoverMessage: [heading(hunk), ...oldText(hunk, document)],
      })),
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

function oldText({ oldLines }: Marked, document: TextDocument): MarkdownString[] {
  const lines = oldLines.slice(0, MAX_HOVER_LINES).map((line) => line.slice(0, 500));
  if (oldLines.length > lines.length) lines.push("…");
  return lines.length ? [new MarkdownString(codeBlock(lines, document.languageId))] : [];
}

/** VS Code has no virtual lines, so each old line stands after the line that took its place. */
function removedText(hunk: Marked, document: TextDocument): DecorationOptions[] {
  const room = Math.max(hunk.lines, 1);
  const first = rangeOf(hunk, document).start.line;
  return hunk.oldLines.slice(0, room).map((line, index) => {
    const rest = index === room - 1 ? hunk.oldLines.slice(index) : [line];
    const text = plain(rest.find((old) => old.trim()) ?? "", 80) || "(blank)";
    const more = rest.length > 1 ? ` … ${rest.length} lines` : "";
    const { end } = document.lineAt(Math.min(first + index, document.lineCount - 1)).range;
    const contentText = `\u00a0${hunk.lines ? "−" : "↑ −"} ${text}${more}\u00a0`;
    return { range: new Range(end, end), renderOptions: { after: { contentText } } };
  });
}
