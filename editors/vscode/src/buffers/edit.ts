import { diffArrays } from "diff";
import { EndOfLine, Range, type TextDocument, TextEdit, window, workspace, WorkspaceEdit } from "vscode";

const DIFF_LIMIT_MS = 500;

/** One step of the editor's undo. False, with nothing changed, if a keystroke got in first. */
export async function setText(document: TextDocument, text: string): Promise<boolean> {
  const edits = lineEdits(normalised(document.getText()), normalised(text));
  const eol = text.includes("\r\n") ? EndOfLine.CRLF : text.includes("\n") ? EndOfLine.LF : document.eol;
  if (!edits.length && eol === document.eol) return true;

  // Only an editor's own `edit` checks the version and applies the change in one step.
  const editor = window.visibleTextEditors.find((visible) => visible.document === document);
  if (editor) {
    return editor.edit((builder) => {
      for (const edit of edits) builder.replace(edit.range, edit.newText);
      if (eol !== document.eol) builder.setEndOfLine(eol);
    });
  }
  const change = new WorkspaceEdit();
  change.set(document.uri, eol === document.eol ? edits : [...edits, TextEdit.setEndOfLine(eol)]);
  return workspace.applyEdit(change);
}

/** Whatever its line ends, which VS Code makes uniform. */
export function holds(document: TextDocument, text: string): boolean {
  return normalised(document.getText()) === normalised(text);
}

function normalised(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Only the lines that differ, so that cursors, folds and breakpoints stay where they are. */
function lineEdits(before: string, after: string): TextEdit[] {
  const lines = before.split(/(?<=\n)/);
  const runs = diffArrays(lines, after.split(/(?<=\n)/), { timeout: DIFF_LIMIT_MS });
  if (!runs) return [TextEdit.replace(new Range(0, 0, lines.length, 0), after)];
  const edits: TextEdit[] = [];
  let line = 0;
  for (const run of runs) {
    const end = run.added ? line : line + run.count;
    if (run.added || run.removed) {
      const start = edits.at(-1)?.range.end.line === line ? edits.pop() : undefined;
      const text = (start?.newText ?? "") + (run.added ? run.value.join("") : "");
      edits.push(TextEdit.replace(new Range(start?.range.start.line ?? line, 0, end, 0), text));
    }
    line = end;
  }
  return edits;
}
