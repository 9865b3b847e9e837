import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { type ExtensionContext, ProgressLocation, window } from "vscode";

import { HutchError, log } from "../errors";
import { findOnPath, isProgram, programIn, SERVER } from "./find";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))";

/** The wheel that the extension carries, in an environment of its own. It never moves: hooks name its path. */
export class PrivateCopy {
  private readonly folder: string;
  private readonly stamp: string;
  readonly programs: string;

  constructor(private readonly context: ExtensionContext) {
    this.folder = join(context.globalStorageUri.fsPath, "server");
    this.stamp = join(this.folder, "wheel.sha256");
    this.programs = join(this.folder, process.platform === "win32" ? "Scripts" : "bin");
  }

  /** The server, if an installation ran to its end. */
  find(): string | undefined {
    const program = programIn(this.programs, SERVER);
    return existsSync(this.stamp) && isProgram(program) ? program : undefined;
  }

  isOutdated(): boolean {
    return readFileSync(this.stamp, "utf8") !== this.wheelHash();
  }

  async install(): Promise<void> {
    const title = "Installing the Hutch server";
    await window.withProgress(
      { location: ProgressLocation.Notification, title, cancellable: true },
      (_, token) => {
        const cancel = new AbortController();
        token.onCancellationRequested(() => cancel.abort());
        return this.installWheel(cancel.signal);
      },
    );
  }

  private async installWheel(signal: AbortSignal): Promise<void> {
    const cwd = dirname(this.folder);
    mkdirSync(cwd, { recursive: true });
    const run = (program: string, ...args: string[]) => succeeds(program, args, cwd, signal);
    const own = programIn(this.programs, "python");
    const pip = (...args: string[]) => run(own, "-I", "-m", "pip", "--no-input", ...args);

    const createEnvironment = async () => {
      for (const python of PYTHONS.flatMap((name) => findOnPath(name) ?? [])) {
        if (!(await run(python, "-I", "-c", IS_NEW_ENOUGH))) continue;
        if (await run(python, "-I", "-m", "venv", "--clear", this.folder)) return true;
      }
      const uv = findOnPath("uv");
      return uv && run(uv, "venv", "--clear", "--seed", "--python", ">=3.11", this.folder);
    };
    if (!(isProgram(own) && (await pip("--version"))) && !(await createEnvironment())) {
      throw new HutchError(
        "The server needs Python 3.11 or later, with venv.",
        "Install that, or uv, and try again. The log says what was tried.",
      );
    }

    // Always by its path: a package of this name on an index would be a stranger's.
    const wheel = this.wheel();
    const installed =
      (await pip("install", wheel)) && (await pip("install", "--force-reinstall", "--no-deps", wheel));
    if (!installed) {
      throw new HutchError("pip could not install the server's dependencies.", "The log has its output.");
    }
    writeFileSync(this.stamp, this.wheelHash());
  }

  private wheel(): string {
    const folder = this.context.asAbsolutePath("dist");
    const name = readdirSync(folder).find((file) => file.endsWith(".whl"));
    if (!name) throw new HutchError("This build carries no server.", "Build it with `npm run package`.");
    return join(folder, name);
  }

  private wheelHash(): string {
    return createHash("sha256").update(readFileSync(this.wheel())).digest("hex");
  }
}

function succeeds(program: string, args: string[], cwd: string, signal: AbortSignal): Promise<boolean> {
  log.info(`Running ${program} ${args.join(" ")}`);
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, signal, maxBuffer: 2 ** 24 }, (error, output, errors) => {
      if (output || errors) log.info(output + errors);
      if (signal.aborted) reject(new HutchError("The installation was cancelled."));
      else resolve(!error);
    });
  });
}
