// The documents that a pending file is shown in: itself, its kept text, and a stand-in where it has no text.
import { CodeLens, EventEmitter, type ExtensionContext, languages, Range, type Uri, workspace } from "vscode";

import type { Server } from "../server/server";
import { chosen } from "./hunks";
import type { Pending, PendingFile } from "./pending";

export const KEPT = "hutch-kept";
export const STAND_IN = "hutch-pending";

export function keptSide({ uri }: PendingFile): Uri {
  return uri.with({ scheme: KEPT });
}

/** The file itself where possible, so that it can be edited and has the server's lenses. */
export function presentSide(file: PendingFile): Uri {
  const hasText =
    file.change !== "deleted" && !file.binary && !file.hunks.some(({ kind }) => kind === "whole");
  return hasText ? file.uri : file.uri.with({ scheme: STAND_IN });
}

/** The file that a side shows. */
export function fileBehind(side: Uri): Uri {
  return [KEPT, STAND_IN].includes(side.scheme) ? side.with({ scheme: "file" }) : side;
}

export function provideSides(context: ExtensionContext, server: Server, pending: Pending): void {
  const changed = new EventEmitter<Uri>();

  const standIn = (side: Uri) => {
    const hunks = pending.listed(fileBehind(side))?.hunks ?? [];
    return hunks.flatMap(({ note }) => note || []).join("\n");
  };

  const kept = async (side: Uri) => {
    const uri = fileBehind(side);
    const listed = pending.listed(uri);
    if (listed && presentSide(listed) !== listed.uri) {
      const options = { workspace: listed.workspace, paths: [listed.path], texts: true };
      return (await server.execute("hutch.review", options)).files[0]?.keptText ?? standIn(side);
    }
    const file = await pending.now(uri);
    return file ? (file.keptText ?? "") : presentText(uri);
  };

  const lenses = ({ uri }: { uri: Uri }) => {
    const file = pending.listed(fileBehind(uri));
    if (!file || !workspace.getConfiguration("hutch").get("codeLens")) return [];
    const what = file.change === "deleted" ? "deletion" : "whole change";
    const lens = (verb: string, command: string) =>
      new CodeLens(new Range(0, 0, 0, 0), {
        title: `${verb} the ${what}`,
        command,
        arguments: [chosen(file, file.hunks)],
      });
    return [lens("Keep", "hutch.ui.keep"), lens("Reject", "hutch.ui.reject")];
  };

  // Hundreds of sides can be open, so only those whose hunks have changed are fetched again.
  const lensesChanged = new EventEmitter<void>();
  let lastIds = new Map<string, string>();
  const followList = () => {
    const ids = new Map(pending.files.map((file) => [file.uri.path, chosen(file, file.hunks).ids.join()]));
    for (const { uri } of workspace.textDocuments)
      if (fileBehind(uri) !== uri && ids.get(uri.path) !== lastIds.get(uri.path)) changed.fire(uri);
    lastIds = ids;
    lensesChanged.fire();
  };
  // What the person types belongs to both sides.
  const followText = ({ uri }: { uri: Uri }) =>
    uri.scheme === "file" && changed.fire(uri.with({ scheme: KEPT }));

  context.subscriptions.push(
    workspace.registerTextDocumentContentProvider(KEPT, {
      onDidChange: changed.event,
      provideTextDocumentContent: kept,
    }),
    workspace.registerTextDocumentContentProvider(STAND_IN, {
      onDidChange: changed.event,
      provideTextDocumentContent: standIn,
    }),
    languages.registerCodeLensProvider(
      { scheme: STAND_IN },
      { onDidChangeCodeLenses: lensesChanged.event, provideCodeLenses: lenses },
    ),
    pending.onDidChange(followList),
    workspace.onDidOpenTextDocument(followText),
    workspace.onDidChangeTextDocument(({ document }) => followText(document)),
  );
}

/** With nothing pending, the kept text is the text that is open. */
function presentText(uri: Uri): string {
  return (
    workspace.textDocuments.find((document) => document.uri.toString() === uri.toString())?.getText() ?? ""
  );
}
