import { window } from "vscode";

import { explain } from "../errors";
import { latestOnly } from "../latestOnly";
import type { DiffOptions, History } from "../protocol";
import type { Roots } from "../roots";
import type { Server } from "../server/server";
import type { Target } from "../target";
import { age, dotted, plain } from "../text";
import { promptOf, replyOf, restoreName, turnFacts, turnIcon } from "../views/labels";
import type { Preview } from "../views/preview";
import { type Choice, type PagedChoice, pick, section } from "./pick";

const PAGE = 50;
const RECENT_RESTORES = 10;

type Previewer = (title: string, options: Omit<DiffOptions, "workspace">) => (covered: number) => void;

/** Pickers over a root's history, newest first, which preview the highlighted entry. */
export class HistoryPicker {
  constructor(
    private readonly server: Server,
    private readonly roots: Roots,
    private readonly preview: Preview,
  ) {}

  turn(workspace: string, title: string, which = { all: false }): Promise<number | undefined> {
    return this.choose(
      workspace,
      title,
      "turns",
      (history, previewer) => turnItems(history, previewer, (turn) => turn),
      which,
    );
  }

  /** A saved checkpoint, the state before a restore, or the start of a turn. */
  checkpoint(workspace: string, title: string): Promise<string | undefined> {
    const itemsOf = (history: History, previewer: Previewer) => [
      ...section("Saved", savedItems(history, previewer)),
      ...section("Before a restore", restoreItems(history, previewer)),
      ...section("Before a turn", turnItems(history, previewer, String)),
    ];
    return this.choose(workspace, title, "checkpoints", itemsOf, { all: true });
  }

  saved(workspace: string, title: string): Promise<string | undefined> {
    return this.choose(workspace, title, "saved checkpoints", savedItems);
  }

  /** A turn or a saved checkpoint; with neither, the person wants to save a new one. */
  anything(workspace: string, title: string): Promise<Target | undefined> {
    return this.choose<Target>(workspace, title, "checkpoints", (history, previewer) => [
      ...section(
        "Rewind to before",
        turnItems(history, previewer, (turn) => ({ turn })),
      ),
      ...section(
        "Restore",
        savedItems(history, previewer).map((item) => ({ ...item, value: { checkpoint: item.value } })),
      ),
      ...section("", [{ label: "$(add) Save a checkpoint…", alwaysShow: true, value: {} }]),
    ]);
  }

  private async choose<Value>(
    workspace: string,
    title: string,
    what: string,
    itemsOf: (history: History, previewer: Previewer) => Choice<Value>[],
    { all } = { all: false },
  ): Promise<Value | undefined> {
    let wanted: { title: string; options: Omit<DiffOptions, "workspace">; covered: number } | undefined;
    const load = latestOnly(async () => {
      const asked = wanted;
      if (!asked) return;
      const [heading, files] = await this.server.execute("hutch.diff", { workspace, ...asked.options }).then(
        (diff) => [asked.title + (diff.files.length ? "" : " (no changes)"), diff.files] as const,
        (error: unknown) => [plain(explain(error), 500), undefined] as const,
      );
      if (asked === wanted) this.preview.show(heading, files ?? [], asked.covered);
    });
    const previewer: Previewer = (title, options) => (covered) => {
      wanted = { title, options, covered };
      load();
    };

    const list = async (limit: number): Promise<PagedChoice<Value>[]> => {
      const history = await this.server.execute("hutch.list", { workspace, all, limit, stats: true });
      const items: PagedChoice<Value>[] = itemsOf(history, previewer);
      if (history.earlier && itemsOf !== savedItems) {
        items.push({
          label: `$(ellipsis) Earlier turns (${history.earlier})`,
          alwaysShow: true,
          longerList: () => list(limit * 4),
        });
      }
      return items;
    };

    const items = await list(PAGE);
    if (!items.length) {
      void window.showInformationMessage(`Hutch has no ${what} here yet.`);
      return undefined;
    }
    this.roots.use(workspace);
    return pick(this.roots.named(title, workspace), `Search ${what}`, items).finally(
      () => (wanted = undefined),
    );
  }
}

function turnItems<Value>(
  { turns }: History,
  previewer: Previewer,
  valueOf: (turn: number) => Value,
): Choice<Value>[] {
  const hasSessions = turns.some(({ session }) => session !== turns[0]?.session);
  return turns.toReversed().map((turn) => ({
    label: `$(${turnIcon(turn)}) ${turn.turn}. ${promptOf(turn)}`,
    description: replyOf(turn),
    detail: dotted(hasSessions && `session ${plain(turn.session, 16)}`, turnFacts(turn)),
    value: valueOf(turn.turn),
    onHighlight: previewer(`What turn ${turn.turn} did`, { turn: turn.turn }),
  }));
}

function savedItems({ checkpoints }: History, previewer: Previewer): Choice<string>[] {
  return checkpoints.toReversed().map(({ name, createdAt }) => ({
    label: `$(bookmark) ${plain(name)}`,
    description: age(createdAt),
    value: name,
    onHighlight: previewer(`What has changed since "${plain(name)}"`, { turn: name, to: "now" }),
  }));
}

function restoreItems({ restores }: History, previewer: Previewer): Choice<string>[] {
  return restores
    .slice(-RECENT_RESTORES)
    .toReversed()
    .map((restore) => ({
      label: `$(discard) ${restore.checkpoint}. ${restoreName(restore)}`,
      description: age(restore.createdAt),
      value: restore.checkpoint,
      onHighlight: previewer(`What ${restore.checkpoint} did`, { turn: restore.checkpoint }),
    }));
}
