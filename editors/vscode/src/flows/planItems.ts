// A plan as the rows of a picker: what the person can do, then what will happen to each file.
import type { Conflict, Resolution, RestoreOptions, Restored, Scope, Turn } from "../protocol";
import { count, dotted, plain } from "../text";
import { CHANGE_ICONS, promptOf } from "../views/labels";
import { type Choice, pick, section } from "./pick";

const MAX_ROWS = 500;

export const APPLY = Symbol();

/** Apply the plan, or get the options to change and plan again. */
export type Step = typeof APPLY | (() => Promise<Partial<RestoreOptions> | undefined>);

const SCOPES: Record<Scope, string> = {
  both: "Code and conversation",
  code: "Code only",
  conversation: "Conversation only",
};
const RESOLUTIONS: Record<Resolution, { label: string; detail: string; done: string }> = {
  skip: { label: "$(debug-step-over) Skip", detail: "Leave the file as it is", done: "left as it is" },
  markers: {
    label: "$(git-merge) Mark",
    detail: "Write both sides between conflict markers",
    done: "gets markers",
  },
  overwrite: {
    label: "$(replace) Overwrite",
    detail: "Take the old side of the conflicting lines; redo brings yours back",
    done: "overwritten",
  },
};
const FATES = { added: "brought back", modified: "changed", deleted: "deleted" };

export function planItems(
  plan: Restored,
  options: RestoreOptions,
  turns: Turn[],
  show: (covered: number, path?: string) => void,
): Choice<Step>[] {
  const conflicts = plan.conflicts.filter((conflict) => !conflict.uncertain);
  const about = <Entry extends { path: string }>(entries: Entry[], item: (entry: Entry) => Choice<Step>) => [
    ...entries
      .slice(0, MAX_ROWS)
      .map((entry) => ({ ...item(entry), onHighlight: (covered: number) => show(covered, entry.path) })),
    ...(entries.length > MAX_ROWS ? [{ label: `$(ellipsis) and ${entries.length - MAX_ROWS} more` }] : []),
  ];
  const kept = new Set(plan.kept);
  const contested = new Set(conflicts.map(({ path }) => path));
  return [
    ...nextSteps(plan, options, conflicts).map((item) => ({ ...item, onHighlight: show })),
    ...section<Step>(
      "Note",
      plan.warnings.map((warning) => ({
        label: "$(info) Note",
        detail: plain(warning, 500),
        tooltip: warning,
      })),
    ),
    ...section(
      "Conflicts",
      about(conflicts, (conflict) => ({
        label: `$(warning) ${plain(conflict.path)}`,
        description: dotted(conflict.whitespaceOnly && "white space only", settled(conflict, options)),
        detail: plain(conflict.reason, 500),
        value: async () => {
          const choice = await pick(
            `Conflict in ${plain(conflict.path)}`,
            "What to do with this file",
            resolutionItems(),
          );
          return choice && resolve(options, [conflict], choice);
        },
      })),
    ),
    ...section(
      "Perhaps yours",
      about(plan.uncertain, ({ path, change }) => ({
        label: `$(question) ${plain(path)}`,
        description: dotted(
          change,
          options.uncertain && (options.uncertain === "keep" ? "kept" : "undone too"),
        ),
        value: async () => {
          const uncertain = await pick(
            "Changes that may be yours",
            "What to do with them",
            uncertainItems(plan),
          );
          return uncertain && { uncertain };
        },
      })),
    ),
    ...section(
      "Files",
      about(plan.files, ({ path, change }) => ({
        label: `$(${CHANGE_ICONS[change]}) ${plain(path)}`,
        description: dotted(
          FATES[change],
          kept.has(path) && `your ${contested.has(path) ? "other " : ""}edits stay`,
        ),
      })),
    ),
    ...section(
      "Left out",
      about(plan.skipped, ({ path, reason }) => ({
        label: `$(circle-slash) ${plain(path)}`,
        description: plain(reason),
      })),
    ),
    ...section<Step>(
      "Turns",
      turns.map((turn) => ({ label: `$(git-commit) ${turn.turn}. ${promptOf(turn)}`, onHighlight: show })),
    ),
  ];
}

function nextSteps(plan: Restored, options: RestoreOptions, conflicts: Conflict[]): Choice<Step>[] {
  const unsettled = conflicts.filter((conflict) => !settled(conflict, options));
  const change = (more: Partial<RestoreOptions>) => () => Promise.resolve(more);
  const steps: Choice<Step>[] = [];
  if (plan.outcome === "nothing") {
    steps.push({ label: "$(info) Nothing would change" });
  } else if (plan.outcome === "planned") {
    const kept =
      plan.kept.length > 0 &&
      `${conflicts.length ? "other" : "your"} edits stay in ${count(plan.kept.length, "file")}`;
    const files = plan.files.length
      ? `${count(plan.files.length, "file")} will change`
      : "no file will change";
    steps.push({ label: "$(check) Apply", description: dotted(files, kept), value: APPLY });
  } else if (plan.uncertain.length && !options.uncertain) {
    steps.push(
      ...uncertainItems(plan).map((item) => ({ ...item, value: change({ uncertain: item.value }) })),
    );
  } else {
    steps.push(
      ...resolutionItems().map(({ label, detail, value }) => ({
        label: `${label} ${count(unsettled.length, "conflict")}`,
        description: detail,
        value: change(resolve(options, unsettled, value)),
      })),
    );
  }
  if (!options.path && plan.operation !== "revert") {
    const scopes = Object.entries(SCOPES).map(([value, label]) => ({ label, value: value as Scope }));
    steps.push({
      label: "$(settings) Scope…",
      description: SCOPES[plan.scope],
      value: async () => {
        const scope = await pick("Scope", "What to take back", scopes);
        return scope && { scope };
      },
    });
  }
  return steps;
}

function resolutionItems() {
  return Object.entries(RESOLUTIONS).map(([value, { label, detail }]) => ({
    label,
    detail,
    value: value as Resolution,
  }));
}

function uncertainItems(plan: Restored): Choice<"keep" | "undo">[] {
  const changes = count(plan.uncertain.length, "uncertain change");
  return [
    { label: `$(shield) Keep ${changes}`, description: "Hutch cannot tell who made them", value: "keep" },
    { label: `$(discard) Undo ${changes}`, description: "They were the agent's", value: "undo" },
  ];
}

/** File by file, so that a conflict that arises after the preview still stops the restore. */
function resolve(
  options: RestoreOptions,
  conflicts: Conflict[],
  choice: Resolution,
): Partial<RestoreOptions> {
  const paths = new Set(conflicts.map(({ path }) => path));
  const others = (options.resolutions ?? []).filter(({ path }) => !paths.has(path));
  return { resolutions: [...others, ...[...paths].map((path) => ({ path, choice }))] };
}

function settled(conflict: Conflict, options: RestoreOptions): string | undefined {
  const choice = options.resolutions?.find(({ path }) => path === conflict.path)?.choice;
  return choice && RESOLUTIONS[choice].done;
}
