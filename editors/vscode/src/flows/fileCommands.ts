import { type TextEditor, type Uri, window, workspace } from "vscode";

import { HutchError } from "../errors";
import type { PlacedHunk } from "../protocol";
import { fileIn } from "../roots";
import { ofRow, type Target } from "../target";
import { age } from "../text";
import { goTo, rangeOf } from "../views/hunkMarks";
import { promptOf, replyOf } from "../views/labels";
import { shownIn } from "../views/sideBySide";
import type { Command, Hutch } from "./hutch";
import { type PeekedChange, peekedHunks } from "./peek";
import { pick } from "./pick";

/** A file in a turn, or since a checkpoint. */
type FileTarget = { workspace: string; path: string } & (
  { turn: number | string; checkpoint?: undefined } | { checkpoint: string }
);

/** The commands that act on one file: by default the active one. */
export function fileCommands({
  server,
  roots,
  inline,
  picker,
  restores,
  sideBySide,
}: Hutch): Record<string, Command> {
  const annotate = ({ document }: TextEditor, turn?: number) =>
    server.request("hutch/hunks", { uri: document.uri.toString(), turn, all: true });

  /** The given file, else that of the active diff, else the active file with a turn that changed it. */
  const chooseTurn = async (given: Target | undefined, title: string): Promise<FileTarget | undefined> => {
    const named = namedFile(given);
    if (named) return named;
    const editor = activeFile();
    const { workspace, turns } = await annotate(editor, (await inline.hunksIn(editor.document))[0]?.turn);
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

  const revertHunks = (workspace: string, file: Uri, hunks: PlacedHunk[]) =>
    restores.applyAtOnce("hutch.revert", {
      workspace,
      turn: hunks[0]?.turn,
      path: file.toString(),
      hunks: hunks.map(({ hunk }) => hunk),
    });

  return {
    nextHunk: step((hunks, offset) => hunks.find((hunk) => offset(hunk) > 0) ?? hunks[0]),
    previousHunk: step((hunks, offset) => hunks.findLast((hunk) => offset(hunk) < 0) ?? hunks.at(-1)),
    closeInline: () => inline.hide(),

    toggleInline: async () => {
      const editor = activeFile();
      if ((await inline.hunksIn(editor.document)).length) inline.hide();
      else await showNewest(editor);
    },

    openFile: ofRow(async ({ workspace, turn, path }: Target = {}) => {
      if (!workspace || !turn || !path) return;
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
    }),

    diffFile: ofRow(async (given?: Target) => {
      const target = await chooseTurn(given, "Show Which Turn?");
      if (!target) return;
      const { workspace, path, checkpoint } = target;
      await sideBySide.showFile(
        checkpoint === undefined ? target : { workspace, path, turn: checkpoint, to: "now" },
      );
    }),

    revertFile: ofRow(async (given?: Target) => {
      const target = await chooseTurn(given, "Revert Which Turn in This File?");
      if (target)
        await restores.review(target.checkpoint === undefined ? "hutch.revert" : "hutch.restore", target);
    }),

    restoreFile: ofRow(async (given?: Target) => {
      const named = namedFile(given);
      const path = named?.path ?? activeFile().document.uri.toString();
      const workspace = named?.workspace ?? (await roots.choose());
      if (!workspace) return;
      const checkpoint =
        named?.checkpoint ?? (await picker.checkpoint(workspace, "Restore This File from Which Checkpoint?"));
      if (checkpoint) await restores.review("hutch.restore", { workspace, checkpoint, path });
    }),

    /** The hunk of the turn in the inline diff, else that of the newest turn there. */
    revertHunk: async () => {
      const editor = activeFile();
      const row = editor.selection.active.line;
      const { workspace, hunks } = await annotate(editor);
      const under = hunks
        .filter((hunk) => {
          const { start, end } = rangeOf(hunk, editor.document);
          return start.line <= row && row <= end.line;
        })
        .sort((one, other) => other.turn - one.turn);
      const own = under.filter(({ otherLines }) => !otherLines.includes(row + 1));
      const shown = inline.shown?.workspace === workspace ? inline.shown.turn : undefined;
      const hunk = own.find(({ turn }) => turn === shown) ?? own[0] ?? under[0];
      if (hunk) await revertHunks(workspace, editor.document.uri, [hunk]);
      else inform("No turn's hunk is under the cursor.");
    },

    revertPeeked: async (file: Uri, changes: PeekedChange[], index: number) => {
      const shown = inline.shown;
      const hunks = peekedHunks(await inline.hunksIn(await workspace.openTextDocument(file)), changes, index);
      if (shown && hunks.length) await revertHunks(shown.workspace, file, hunks);
      else inform("That change is no longer in the file.");
    },
  };
}

/** The file of a row or a link, else that of the active diff. */
function namedFile(given: Target | undefined): FileTarget | undefined {
  const shown = shownIn(window.activeTextEditor?.document.uri);
  const ofDiff = shown?.to ? { ...shown, checkpoint: `${shown.turn}` } : shown;
  const { workspace, path, turn, checkpoint }: Target = (given?.workspace ? given : ofDiff) ?? {};
  if (!workspace || !path) return undefined;
  return checkpoint ? { workspace, path, checkpoint } : turn ? { workspace, path, turn } : undefined;
}

function activeFile(): TextEditor {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new HutchError("No file is active.", "Open one first.");
  return editor;
}

function inform(message: string): undefined {
  void window.showInformationMessage(message);
}
