import { type TextEditor, type Uri, window, workspace } from "vscode";

import { HutchError } from "../errors";
import type { Annotations, PlacedHunk } from "../protocol";
import { fileIn } from "../roots";
import type { Target } from "../target";
import { age } from "../text";
import { goTo, rangeOf } from "../views/hunkMarks";
import { promptOf, replyOf } from "../views/labels";
import { shownIn } from "../views/sideBySide";
import type { Command, Hutch } from "./hutch";
import { pick } from "./pick";

type FileTarget = Required<Omit<Target, "checkpoint">>;

/** A change in the gutter's peek. One that only removes lines ends at 0, and starts at the line above. */
interface PeekedChange {
  modifiedStartLineNumber: number;
  modifiedEndLineNumber: number;
}

/** The commands that act on one file: by default the active one. */
export function fileCommands({ server, inline, restores, sideBySide }: Hutch): Record<string, Command> {
  /** The turn in the inline diff if it changed this file, else the file's newest turns. */
  const annotate = async ({ document }: Pick<TextEditor, "document">): Promise<Annotations> => {
    const uri = document.uri.toString();
    const turn = (await inline.hunksIn(document))[0]?.turn;
    return server.request("hutch/hunks", { uri, turn });
  };

  const chooseTurn = async (given: Target | undefined, title: string): Promise<FileTarget | undefined> => {
    const target = given?.workspace ? given : shownIn(window.activeTextEditor?.document.uri);
    if (target?.workspace && target.turn && target.path) {
      return { workspace: target.workspace, turn: target.turn, path: target.path };
    }
    const editor = activeFile();
    const { workspace, turns } = await annotate(editor);
    if (!turns.length) return inform("No turn has changes in this file.");
    const items = turns.map((turn) => ({
      label: `${turn.turn}. ${promptOf(turn)}`,
      description: age(turn.startedAt),
      detail: replyOf(turn),
      value: turn.turn,
    }));
    const turn =
      turns.length === 1 ? turns[0]?.turn : await pick(title, "Turns that changed this file", items);
    return turn ? { workspace, turn, path: editor.document.uri.toString() } : undefined;
  };

  const showNewest = async (editor: TextEditor): Promise<PlacedHunk[]> => {
    const { workspace, turns } = await annotate(editor);
    if (turns[0]) inline.show(workspace, turns[0].turn);
    else inform("No turn has changes in this file.");
    return inline.hunksIn(editor.document);
  };

  const step =
    (choose: (hunks: PlacedHunk[], row: (hunk: PlacedHunk) => number) => PlacedHunk | undefined) =>
    async () => {
      const editor = activeFile();
      const shown = await inline.hunksIn(editor.document);
      const hunks = shown.length ? shown : await showNewest(editor);
      const hunk = choose(
        hunks,
        (other) => rangeOf(other, editor.document).start.line - editor.selection.active.line,
      );
      if (hunk) goTo(editor, hunk);
    };

  const revertAt = async (editor: Pick<TextEditor, "document">, row: number) => {
    const { workspace, hunks } = await annotate(editor);
    const under = hunks.filter((hunk) => {
      const { start, end } = rangeOf(hunk, editor.document);
      return start.line <= row && row <= end.line;
    });
    const [hunk] = under.sort((one, other) => other.turn - one.turn);
    if (!hunk) return inform("No turn's hunk is under the cursor.");
    const path = editor.document.uri.toString();
    await restores.applyAtOnce("hutch.revert", { workspace, turn: hunk.turn, path, hunk: hunk.hunk });
  };

  return {
    nextHunk: step((hunks, offset) => hunks.find((hunk) => offset(hunk) > 0) ?? hunks[0]),
    previousHunk: step((hunks, offset) => hunks.findLast((hunk) => offset(hunk) < 0) ?? hunks.at(-1)),
    closeInline: () => inline.hide(),

    toggleInline: async () => {
      const editor = activeFile();
      if ((await inline.hunksIn(editor.document)).length) inline.hide();
      else await showNewest(editor);
    },

    openFile: async ({ workspace, turn, path }: FileTarget) => {
      inline.show(workspace, parseInt(`${turn}`));
      const editor = await window.showTextDocument(fileIn(workspace, path)).then(undefined, () => undefined);
      const hunks = editor ? await inline.hunksIn(editor.document) : [];
      if (!editor || !hunks[0]) {
        // The file is gone, or later edits have covered the turn's lines.
        inline.hide();
        return sideBySide.showFile({ workspace, turn, path });
      }
      const inView = (hunk: PlacedHunk) =>
        editor.visibleRanges.some((range) => range.intersection(rangeOf(hunk, editor.document)));
      if (!hunks.some(inView)) goTo(editor, hunks[0]);
    },

    diffFile: async (given?: Target) => {
      const target = await chooseTurn(given, "Show Which Turn?");
      if (target) await sideBySide.showFile(target);
    },

    revertFile: async (given?: Target) => {
      const target = await chooseTurn(given, "Revert Which Turn in This File?");
      if (target) await restores.review("hutch.revert", target);
    },

    revertHunk: () => {
      const editor = activeFile();
      return revertAt(editor, editor.selection.active.line);
    },

    revertPeeked: async (uri: Uri, changes: PeekedChange[], index: number) => {
      const change = changes[index];
      if (!change) return;
      const row = change.modifiedStartLineNumber - (change.modifiedEndLineNumber ? 1 : 0);
      await revertAt({ document: await workspace.openTextDocument(uri) }, row);
    },
  };
}

function activeFile(): TextEditor {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new HutchError("No file is active.", "Open one first.");
  return editor;
}

function inform(message: string): undefined {
  void window.showInformationMessage(message);
}
