import {
  commands,
  ConfigurationTarget,
  type ExtensionContext,
  ProcessExecution,
  Task,
  tasks,
  TaskScope,
  workspace,
} from "vscode";

import { log, showError } from "../errors";
import type { Presented } from "../protocol";
import { startReview } from "../review/review";
import { findCommandLine } from "../server/find";
import type { Server } from "../server/server";
import { askCommands, provideVersions } from "./askCommands";
import { fileCommands } from "./fileCommands";
import { historyCommands } from "./historyCommands";
import type { Command, Hutch } from "./hutch";

/** The ids are `hutch.ui.*`, since the language client registers the server's own as `hutch.*`. */
export function registerCommands(context: ExtensionContext, hutch: Hutch): void {
  const { server, roots, timeline, preview, restores } = hutch;
  const all: Record<string, Command> = {
    ...historyCommands(hutch),
    ...fileCommands(hutch),
    ...askCommands(hutch),
    ...startReview(context, hutch),
    toggleCodeLens: () => toggle("codeLens"),
    toggleBlame: () => toggle("blame"),
    refresh: roots.refresh,
    showEarlier: () => timeline.showEarlier(),
    connectAgent: () => connectAgent(server),
    installServer: () => server.install(),
    restartServer: () => server.restart(),
    showLog: () => log.show(),
  };
  const present = ({ command, options }: Presented) => {
    if (command === "hutch.diff") return commands.executeCommand("hutch.ui.openFile", options);
    if (command === "hutch.keep") return commands.executeCommand("hutch.ui.keep", options);
    if (command === "hutch.reject") return commands.executeCommand("hutch.ui.reject", options);
    const small = command === "hutch.redo" || options.hunk !== undefined;
    return small ? restores.applyAtOnce(command, options) : restores.review(command, options);
  };

  const register = (id: string, run: Command) =>
    commands.registerCommand(id, (...args: never[]) =>
      preview.closingAfter(async () => {
        try {
          await run(...args);
        } catch (error) {
          showError(error);
        }
      }),
    );
  context.subscriptions.push(
    provideVersions(server),
    register("hutch.present", present),
    ...Object.entries(all).map(([name, run]) => register(`hutch.ui.${name}`, run)),
  );
}

function toggle(name: string): Thenable<void> {
  const configuration = workspace.getConfiguration("hutch");
  const inWorkspace = configuration.inspect(name)?.workspaceValue !== undefined;
  const where = inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global;
  return configuration.update(name, !configuration.get(name), where);
}

/** A task, because its terminal takes answers and stays open afterwards. */
async function connectAgent({ program }: Server): Promise<void> {
  const run = new ProcessExecution(findCommandLine(program), ["install"]);
  const task = new Task({ type: "process" }, TaskScope.Workspace, "Connect an agent", "Hutch", run);
  task.presentationOptions = { focus: true };
  await tasks.executeTask(task);
}
