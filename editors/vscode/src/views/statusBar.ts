import { setTimeout as pause } from "node:timers/promises";

import { commands, type ExtensionContext, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";

import type { Status } from "../protocol";
import { rootName, type Roots } from "../roots";
import type { Server } from "../server/server";
import { age, plain } from "../text";
import { codeTakenBackOf, restoreName } from "./labels";

const DOUBLE_CLICK_MS = 500;

interface Look {
  text: string;
  tooltip: string;
  command?: string;
  warning?: boolean;
}

const SERVER_LOOKS: Partial<Record<Server["state"], Look>> = {
  starting: {
    text: "$(history) Hutch…",
    tooltip: "The Hutch server is starting",
    command: "hutch.ui.showLog",
  },
  missing: {
    text: "$(warning) Hutch: no server",
    tooltip: "The Hutch server was not found. Click to look again",
    command: "hutch.ui.restartServer",
    warning: true,
  },
  stopped: {
    text: "$(warning) Hutch: stopped",
    tooltip: "The Hutch server has stopped. Click to restart it",
    command: "hutch.ui.restartServer",
    warning: true,
  },
};

export function showStatusBar(context: ExtensionContext, server: Server, roots: Roots): void {
  const turn = window.createStatusBarItem("turn", StatusBarAlignment.Left, -10);
  const redo = window.createStatusBarItem("redo", StatusBarAlignment.Left, -11);
  turn.name = "Hutch";
  redo.name = "Hutch Redo";
  redo.text = "$(redo) Redo";
  // With no arguments: VS Code drops those at each redraw, and a click in that moment would fail.
  turn.command = "hutch.statusBar.turn";
  redo.command = "hutch.statusBar.redo";

  let root: Status | undefined;
  let look = lookOf(root);
  let isRedoing = false;

  const clickTurn = () =>
    commands.executeCommand(look.command ?? "hutch.ui.checkpoints", { workspace: root?.workspace });

  const clickRedo = async () => {
    const restore = root?.redo[0]?.checkpoint;
    if (isRedoing || !restore) return;
    isRedoing = true;
    await commands.executeCommand("hutch.ui.redo", { workspace: root?.workspace, restore });
    // The button may name the next restore by now, which a double click's second half does not mean.
    await pause(DOUBLE_CLICK_MS);
    isRedoing = false;
  };

  const draw = () => {
    const wanted = workspace.getConfiguration("hutch").get<boolean>("statusBar") && server.state !== "idle";
    root = roots.inView();
    look = SERVER_LOOKS[server.state] ?? lookOf(root);
    turn.text = look.text + (root && roots.all.length > 1 ? ` (${rootName(root.workspace)})` : "");
    turn.tooltip = look.tooltip;
    turn.backgroundColor = look.warning ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    turn[wanted ? "show" : "hide"]();

    const next = root?.redo[0];
    redo.tooltip = next && `Hutch: take back "${restoreName(next)}"`;
    redo[wanted && next ? "show" : "hide"]();
  };
  context.subscriptions.push(
    turn,
    redo,
    commands.registerCommand(turn.command, clickTurn),
    commands.registerCommand(redo.command, clickRedo),
    roots.onDidChange(draw),
    roots.onDidUse(draw),
    window.onDidChangeActiveTextEditor(draw),
    workspace.onDidChangeConfiguration(draw),
  );
}

function lookOf(root: Status | undefined): Look {
  const click = "Click for the checkpoints";
  if (root?.error) {
    const tooltip = plain(`${root.error.message} ${root.error.hint}`, 500);
    return { text: "$(warning) Hutch: error", tooltip, command: "hutch.ui.refresh", warning: true };
  }
  if (root?.pendingRestore) {
    const tooltip = "A restore was interrupted. Click to finish it";
    return { text: "$(warning) Restore interrupted", tooltip, command: "hutch.ui.recover", warning: true };
  }
  if (root && !root.enabled)
    return { text: "$(circle-slash) Hutch: off", tooltip: "Turned off in the settings" };

  const open = root?.openTurns ?? [];
  const name = open.length ? `Turn ${open.join(", ")}` : root?.turn ? `Turn ${root.turn}` : "Hutch";
  const state = open.length ? "working" : root && codeTakenBackOf(root);
  const text = `$(${open.length ? "loading~spin" : "history"}) ${name}${state ? `: ${state}` : ""}`;
  const failure = root?.failures.toSorted((one, other) => one.at.localeCompare(other.at)).at(-1);
  if (failure) {
    const tooltip = `A checkpoint failed ${age(failure.at)}: ${plain(failure.message, 500)}`;
    return { text: `${text} $(warning)`, tooltip, warning: true };
  }
  return { text, tooltip: open.length ? `Hutch: an agent is at work. ${click}` : `Hutch. ${click}` };
}
