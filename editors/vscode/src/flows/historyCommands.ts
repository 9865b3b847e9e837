import { window } from "vscode";

import type { Target } from "../target";
import { plain } from "../text";
import type { Command, Hutch } from "./hutch";

/** The commands that act on a root's history. */
export function historyCommands({
  server,
  roots,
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

  const save = async (workspace: string) => {
    const name = await window.showInputBox({
      title: "Save Checkpoint",
      prompt: "A name for the present state, unsaved text included",
    });
    if (!name) return;
    const saved = await server.execute("hutch.save", { workspace, name });
    window.setStatusBarMessage(`Saved checkpoint "${plain(saved.name, 40)}"`, 5000);
  };

  return {
    save: inRoot(save),
    undo: inRoot((workspace) => restores.review("hutch.undo", { workspace })),
    recover: inRoot((workspace) => restores.recover(workspace)),

    redo: inRoot(async (workspace, { turn }) => {
      // An old notification's button means its own restore, which may no longer be the next to redo.
      const [status] = (await server.request("hutch/state", { workspace })).workspaces;
      if (turn && status?.redo[0]?.checkpoint !== turn)
        await restores.review("hutch.revert", { workspace, turn });
      else await restores.applyAtOnce("hutch.redo", { workspace });
    }),

    rewind: inRoot(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Rewind to Before Which Turn?"));
      if (turn) await restores.review("hutch.rewind", { workspace, turn });
    }),

    revert: inRoot(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Revert Which Turn? Later Turns Stay"));
      if (turn) await restores.review("hutch.revert", { workspace, turn });
    }),

    reapply: inRoot(async (workspace, target) => {
      const turn = target.turn ?? (await picker.turn(workspace, "Reapply Which Turn?", { all: true }));
      if (turn) await restores.review("hutch.reapply", { workspace, turn });
    }),

    restore: inRoot(async (workspace, target) => {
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

    forget: inRoot(async (workspace, target) => {
      const name = target.checkpoint ?? (await picker.saved(workspace, "Forget Which Checkpoint?"));
      if (!name) return;
      const question = `Forget the checkpoint "${plain(name)}"? This cannot be undone.`;
      if (await window.showWarningMessage(question, { modal: true }, "Forget")) {
        await server.execute("hutch.forget", { workspace, name });
      }
    }),

    diffTurn: inRoot(async (workspace, { turn, checkpoint }) => {
      if (!turn && checkpoint) return sideBySide.showAll({ workspace, turn: checkpoint, to: "now" });
      const chosen = turn ?? (await picker.turn(workspace, "Show Which Turn?"));
      await preview.close();
      if (chosen) await sideBySide.showAll({ workspace, turn: chosen });
    }),
  };
}
