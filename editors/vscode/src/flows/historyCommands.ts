import { Uri, window, workspace as editor } from "vscode";

import { contains } from "../roots";
import { ofRow, type Target } from "../target";
import { plain } from "../text";
import type { Command, Hutch } from "./hutch";
import { askUntilAccepted } from "./pick";

/** The commands that act on a root's history. */
export function historyCommands({
  server,
  roots,
  buffers,
  picker,
  preview,
  restores,
  sideBySide,
}: Hutch): Record<string, Command> {
  const inRoot =
    (run: (workspace: string, target: Target) => Promise<unknown>) => async (target?: Target) => {
      const workspace = target?.workspace ?? (await roots.choose());
      if (workspace) await run(workspace, target ?? {});
    };

  const onRow = (run: Parameters<typeof inRoot>[0]) => ofRow(inRoot(run));

  const save = async (workspace: string) => {
    const saved = await askUntilAccepted(
      roots.named("Save Checkpoint", workspace),
      "A name for the present state, unsaved text included",
      (name) => server.execute("hutch.save", { workspace, name }),
    );
    if (!saved) return;
    const message = `Saved checkpoint "${plain(saved.name, 40)}"`;
    window.setStatusBarMessage(message, 5000);
    const notebooks = buffers.unrecordable().filter((file) => contains(Uri.parse(workspace), file));
    const names = plain(notebooks.map((file) => editor.asRelativePath(file)).join(", "));
    if (names) void window.showWarningMessage(`${message}, without the unsaved cells of ${names}.`);
  };

  return {
    save: inRoot(save),
    undo: inRoot((workspace) => restores.review("hutch.undo", { workspace })),
    recover: inRoot((workspace) => restores.recover(workspace)),

    redo: inRoot((workspace, { restore }) => restores.applyAtOnce("hutch.redo", { workspace, restore })),

    rewind: onRow(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Rewind to Before Which Turn?"));
      if (turn) await restores.review("hutch.rewind", { workspace, turn });
    }),

    revert: onRow(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Revert Which Turn? Later Turns Stay"));
      if (turn) await restores.review("hutch.revert", { workspace, turn });
    }),

    reapply: onRow(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Reapply Which Turn?", { all: true }));
      if (turn) await restores.review("hutch.reapply", { workspace, turn, path: target.path });
    }),

    restore: onRow(async (workspace, target) => {
      const checkpoint =
        target.checkpoint ?? (await picker.checkpoint(workspace, "Restore Which Checkpoint?"));
      if (checkpoint) await restores.review("hutch.restore", { workspace, checkpoint });
    }),

    checkpoints: inRoot(async (workspace) => {
      const chosen = await picker.anything(workspace, "Hutch Checkpoints");
      if (chosen?.turn) await restores.review("hutch.rewind", { workspace, turn: chosen.turn });
      else if (chosen?.checkpoint)
        await restores.review("hutch.restore", { workspace, checkpoint: chosen.checkpoint });
      else if (chosen) await save(workspace);
    }),

    forget: onRow(async (workspace, target) => {
      const name = target.checkpoint ?? (await picker.saved(workspace, "Forget Which Checkpoint?"));
      if (!name) return;
      const question = `Forget the checkpoint "${plain(name)}"? This cannot be undone.`;
      if (await window.showWarningMessage(question, { modal: true }, "Forget")) {
        await server.execute("hutch.forget", { workspace, name });
      }
    }),

    diffTurn: onRow(async (workspace, { turn, checkpoint }) => {
      if (!turn && checkpoint) return sideBySide.showAll({ workspace, turn: checkpoint, to: "now" });
      const chosen = turn ?? (await picker.turn(workspace, "Show Which Turn?"));
      await preview.close();
      if (chosen) await sideBySide.showAll({ workspace, turn: chosen });
    }),
  };
}
