import { useRef, useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Icon } from "../shared/controls";
import { formatList, formatPercent } from "../shared/format";
import type { Branch } from "../shared/protocol";
import { TopicLabel } from "./TopicLabel";
import type { PanelProps } from "./types";
import { IGNORE_REPEATS, usePendingEdit } from "./usePendingEdit";

const ROW_HEIGHT = 26;
const [TREE_WIDTH, TREE_MARGIN] = [150, 12]; // the margin holds the root's button
const PAGE_STEP = 10;

const getLeft = (x: number) => TREE_WIDTH - x * (TREE_WIDTH - TREE_MARGIN);
const getTop = (y: number) => (y + 0.5) * ROW_HEIGHT;

const formatEdges = (branches: Branch[]) =>
  branches
    .map(({ x, children: [[x1, y1], [x2, y2]] }) => {
      return `M${getLeft(x1)} ${getTop(y1)}H${getLeft(x)}V${getTop(y2)}H${getLeft(x2)}`;
    })
    .join("");

/** The index of the branch that `key` moves the focus to; -1 if there is none, and undefined for other keys. */
function findNextBranch(branches: Branch[], index: number, key: string) {
  const clampIndex = (value: number) => Math.max(0, Math.min(value, branches.length - 1));
  const { y, children } = branches[index]!;
  return {
    ArrowUp: clampIndex(index - 1),
    ArrowDown: clampIndex(index + 1),
    PageUp: clampIndex(index - PAGE_STEP),
    PageDown: clampIndex(index + PAGE_STEP),
    Home: 0,
    End: branches.length - 1,
    ArrowLeft: branches.findIndex((branch) => branch.children.some((child) => child[1] === y)),
    ArrowRight: branches.findIndex((branch) => children.some((child) => child[1] === branch.y)),
  }[key];
}

/** A dendrogram of the topics, with a button on each branch that merges it. */
export function TopicTree({ snapshot, gestures }: PanelProps) {
  const reply = useRequest("hierarchy", snapshot.sweep ? {} : null, getDataVersion(snapshot));
  const { isCurrent, submitEdit } = usePendingEdit(reply);
  const treeRef = useRef<HTMLDivElement>(null);
  const [tabIndex, setTabIndex] = useState(0); // of the one branch that Tab reaches
  const [activeIndex, setActiveIndex] = useState<number | null>(null); // hovered or focused
  if (!reply?.result) return <p class="kd-empty">{reply?.error?.message ?? "Building the tree…"}</p>;
  const { leaves, branches } = reply.result;
  const tabStop = Math.min(tabIndex, branches.length - 1);
  const active = activeIndex === null ? undefined : branches[activeIndex];
  const isInActive = (y: number) => !!active && active.start <= y && y <= active.end - 1;
  const topicsById = new Map(gestures.topics.map((topic) => [topic.id, topic]));

  const listTopics = ({ start, end }: Branch) => leaves.slice(start, end).flatMap((id) => topicsById.get(id) ?? []);
  const listLockedIds = (branch: Branch) => listTopics(branch).flatMap(({ id, locked }) => (locked ? [`${id}`] : []));
  const describeBranch = (branch: Branch) => {
    const lockedIds = listLockedIds(branch);
    if (lockedIds.length) return `To merge this branch, first unlock ${formatList(lockedIds)}.`;
    return `Merge ${branch.end - branch.start} topics (${formatPercent(branch.share)}): ${branch.words}`;
  };

  const mergeBranch = async (branch: Branch) => {
    // The largest named topic, or else the largest, keeps its id.
    const [target, source, ...others] = listTopics(branch)
      .sort((a, b) => Number(!!b.name) - Number(!!a.name) || b.share - a.share)
      .map(({ id }) => id);
    if (target === undefined || source === undefined || listLockedIds(branch).length) return;
    // The button will stand for another branch, which a second Enter must not merge.
    treeRef.current?.focus({ preventScroll: true });
    setTabIndex(branch.start);
    setActiveIndex(null);
    if (await submitEdit(() => gestures.applyEdit("merge", target, source, ...others))) gestures.selectTopic(target);
  };

  const handleKeyDown = (event: KeyboardEvent) => {
    const nextIndex = branches.length ? findNextBranch(branches, tabStop, event.key) : undefined;
    if (nextIndex === undefined) return;
    event.preventDefault();
    const buttons = treeRef.current!.querySelectorAll<HTMLElement>(".kd-branch");
    buttons[event.target === buttons[tabStop] ? nextIndex : tabStop]?.focus();
  };

  return (
    <div class="kd-tree" data-ready={isCurrent}>
      <p class={active ? "kd-tree-status" : "kd-tree-status kd-muted"}>
        {active
          ? describeBranch(active)
          : branches.length
            ? "Similar topics join first. Click a circle to merge its branch."
            : "There is only one topic."}
      </p>
      <div
        class="kd-tree-body"
        role="group"
        aria-label="Tree of topics"
        tabIndex={-1}
        ref={treeRef}
        style={{ paddingLeft: `${TREE_WIDTH}px`, "--kd-tree-row": `${ROW_HEIGHT}px` }}
        onKeyDown={handleKeyDown}
        {...IGNORE_REPEATS}
      >
        <svg width={TREE_WIDTH} height={leaves.length * ROW_HEIGHT} aria-hidden="true">
          <path d={formatEdges(branches)} />
          <path class="kd-active" d={formatEdges(branches.filter(({ y }) => isInActive(y)))} />
        </svg>
        {branches.map((branch, index) => (
          <button
            class="kd-branch"
            style={{ left: `${getLeft(branch.x)}px`, top: `${getTop(branch.y)}px` }}
            tabIndex={index === tabStop ? 0 : -1}
            aria-label={describeBranch(branch)}
            aria-disabled={!isCurrent || listLockedIds(branch).length > 0}
            onPointerMove={() => setActiveIndex(index)}
            onPointerLeave={() => setActiveIndex(null)}
            onFocus={() => (setTabIndex(index), setActiveIndex(index))}
            onBlur={() => setActiveIndex(null)}
            onClick={() => mergeBranch(branch)}
          />
        ))}
        {leaves.map((id, index) => (
          <button
            key={id}
            class={isInActive(index) ? "kd-leaf kd-active" : "kd-leaf"}
            tabIndex={-1}
            aria-current={id === gestures.selectedTopic.id}
            onClick={() => gestures.selectTopic(id)}
          >
            <TopicLabel id={id} gestures={gestures} />
            {topicsById.get(id)?.locked && <Icon name="lock" />}
          </button>
        ))}
      </div>
    </div>
  );
}
