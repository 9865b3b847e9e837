import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";

import { workspace } from "vscode";

import { HutchError, log } from "../errors";

export const SERVER = "hutch-ls";

/** The server named by the setting, else the one on PATH. A wrong setting is an error, never passed over. */
export function findServer(): string | undefined {
  // In Restricted Mode, VS Code leaves the workspace's value out.
  const setting = workspace.getConfiguration("hutch").get("serverPath", "").trim();
  const program = setting ? configured(setting) : findOnPath(SERVER);
  log.info(
    program ? `Found ${program} ${setting ? "by hutch.serverPath" : "on PATH"}` : `No ${SERVER} on PATH`,
  );
  return program;
}

/** The `hutch` command beside the server, else the one on PATH. */
export function findCommandLine(server: string | undefined): string {
  const beside = server && programIn(dirname(server), "hutch");
  const hutch = beside && isProgram(beside) ? beside : findOnPath("hutch");
  if (!hutch) throw new HutchError("The hutch command was not found.", 'Run "Hutch: Install Server".');
  return hutch;
}

/** Relative entries of PATH are skipped: they would let the open folder supply the program. */
export function findOnPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => programIn(folder, name)).find(isProgram);
}

export function programIn(folder: string, name: string): string {
  return join(folder, process.platform === "win32" ? `${name}.exe` : name);
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function configured(setting: string): string | undefined {
  const inWorkspace = /^\$\{workspaceFolder\}(.*)/.exec(setting)?.[1];
  if (inWorkspace !== undefined && !workspace.isTrusted) return findOnPath(SERVER);
  const candidates =
    inWorkspace === undefined
      ? [setting.replace(/^~(?=[/\\])/, homedir)]
      : (workspace.workspaceFolders ?? []).map((folder) => join(folder.uri.fsPath, inWorkspace));
  const program = candidates.filter(isAbsolute).find(isProgram);
  if (program) return program;
  throw new HutchError(
    `hutch.serverPath is "${setting}", which is not a program.`,
    `Give the full path of ${SERVER}, or clear the setting.`,
  );
}
