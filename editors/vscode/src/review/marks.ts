import { type ExtensionContext, MarkdownString, type TextEditor, window } from "vscode";

import type { Hutch } from "../flows/hutch";
import type { ReviewHunk } from "../protocol";
import { dotted, markdown } from "../text";
import { commandLink, HunkMarks } from "../views/hunkMarks";
import { keepDrawn } from "../views/redraw";
import { chosen, placeOf, turnsOf } from "./hunks";
import type { Pending, PendingFile } from "./pending";

const MAX_PROMPTS = 5;
const LINKS = {
  Keep: "hutch.ui.keep",
  Reject: "hutch.ui.reject",
  Comment: "hutch.ui.comment",
  Diff: "hutch.ui.reviewFile",
};

/** Pending hunks, drawn in the files themselves. */
export function showMarks(context: ExtensionContext, { roots, inline }: Hutch, pending: Pending): void {
  const marks = new HunkMarks();

  const draw = async (editor: TextEditor) => {
    const { document } = editor;
    const version = document.version;
    // A diff editor, which has no column, has colours of its own; so has a turn's inline diff.
    const isOurs =
      editor.viewColumn && pending.listed(document.uri) && !(await inline.hunksIn(document)).length;
    const file = isOurs ? await pending.now(document.uri) : undefined;
    if (document.version !== version) return;
    const marked = (file?.hunks ?? []).flatMap((hunk) =>
      file && hunk.kind === "lines"
        ? { ...placeOf(hunk), oldLines: hunk.oldLines, words: hunk.newWords, hover: hoverOf(file, hunk) }
        : [],
    );
    marks.draw(editor, marked, ({ hover }) => hover);
  };

  const redraw = keepDrawn(context, roots, async () => {
    await Promise.all(
      window.visibleTextEditors.filter(({ document }) => document.uri.scheme === "file").map(draw),
    );
  });
  context.subscriptions.push(marks, pending.onDidChange(redraw), inline.onDidChange(redraw));
}

/** One paragraph for each of the newest turns behind some hunks. */
export function promptsOf(file: PendingFile, hunks: ReviewHunk[]): string[] {
  const prompts = turnsOf(file, hunks)
    .slice(-MAX_PROMPTS)
    .map(({ turn, prompt }) => dotted(`**Turn ${turn}**`, markdown(prompt, 300)));
  return hunks.some((hunk) => hunk.uncertain) ? [...prompts, "This may be your own change."] : prompts;
}

function hoverOf(file: PendingFile, hunk: ReviewHunk): MarkdownString {
  const argument = { ...chosen(file, [hunk]), path: file.path, ...placeOf(hunk) };
  const links = Object.entries(LINKS).map(([title, command]) => commandLink(title, command, argument));
  // A line's own turn is in the blame hover already.
  const prompts =
    hunk.turns.length > 1 || hunk.uncertain || !hunk.newLines.length ? promptsOf(file, [hunk]) : [];
  const old = hunk.oldLines.length ? [hunk.newLines.length ? "In place of:" : "Removed:"] : [];
  const hover = new MarkdownString([dotted(...links), ...prompts, ...old].join("\n\n"));
  hover.isTrusted = { enabledCommands: Object.values(LINKS) };
  return hover;
}
