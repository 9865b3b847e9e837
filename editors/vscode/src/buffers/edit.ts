import { diffArrays } from "diff";
import { EndOfLine, Range, type TextDocument, TextEdit, window, workspace, WorkspaceEdit } from "vscode";

const DIFF_LIMIT_MS = 500;
const MAX_PAIRED_LINES = 500;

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
  let row = 0;
  for (const [index, run] of runs.entries()) {
    if (run.removed) {
      const next = runs[index + 1];
      edits.push(...replacement(row, run.value, next?.added ? next.value : []));
    } else if (run.added && !runs[index - 1]?.removed) {
      edits.push(...replacement(row, [], run.value));
    }
    if (!run.added) row += run.count;
  }
  return edits;
}

/** Line for line as far as it goes, which keeps a cursor among them on its own line. */
function replacement(row: number, old: string[], fresh: string[]): TextEdit[] {
  const edits: TextEdit[] = [];
  for (const [index, line] of fresh.slice(0, MAX_PAIRED_LINES).entries()) {
    const was = old[index];
    if (!was?.endsWith("\n") || !line.endsWith("\n")) break;
    edits.push(TextEdit.replace(new Range(row + index, 0, row + index, was.length - 1), line.slice(0, -1)));
  }
  const paired = edits.length;
  if (paired === old.length && paired === fresh.length) return edits;
  return [
    ...edits,
    TextEdit.replace(new Range(row + paired, 0, row + old.length, 0), fresh.slice(paired).join("")),
  ];
}
