import { homedir } from "node:os";

import { window, workspace } from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
} from "vscode-languageclient/node";

import { log } from "../errors";
import { plain } from "../text";

/** One run of the server. Its failures go to the log, so that the person gets one message for a crash. */
export class Client extends LanguageClient {
  constructor(program: string, onExit: () => void) {
    super(
      "hutch",
      "Hutch",
      // Not in the workspace, where an empty entry of PYTHONPATH would import its files.
      { command: program, options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file" }],
        initializationOptions: { ...serverSettings(), plugin: true },
        initializationFailedHandler: () => false,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onExit();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
        middleware: {
          provideCodeLenses: async (document, token, next) => {
            const lenses = await next(document, token);
            for (const { command } of lenses ?? []) if (command) command.title = plain(command.title);
            return lenses;
          },
        },
      },
    );
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      const text = plain(message, 1000);
      if (type === MessageType.Error) void window.showErrorMessage(text);
      else if (type === MessageType.Warning) void window.showWarningMessage(text);
      else void window.showInformationMessage(text);
    });
  }

  sendSettings(): Promise<void> {
    return this.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { hutch: serverSettings() },
    });
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Only what the person has set: a default sent from here would overrule their settings files. */
function serverSettings(): Record<string, unknown> {
  const configuration = workspace.getConfiguration("hutch");
  const settings = { ...configuration.get<Record<string, unknown>>("settings") };
  for (const name of ["codeLens", "blameHover"]) {
    const values = configuration.inspect(name);
    if ((values?.workspaceValue ?? values?.globalValue) !== undefined)
      settings[name] = configuration.get(name);
  }
  return settings;
}
