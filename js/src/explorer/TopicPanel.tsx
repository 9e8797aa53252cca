import { useState } from "preact/hooks";
import { Button, IconButton, Menu, NameField, Swatch, Tabs } from "../shared/controls";
import { formatTopicLabel } from "../topic_table/types";
import { WordChart } from "../word_chart/WordChart";
import { ChangeSummary } from "./ChangeSummary";
import { ChecksTab, TopicMap } from "./ChartTabs";
import { CodesTab, type CodesViewName } from "./codes/CodesTab";
import { DescriptionField } from "./DescriptionField";
import { DocumentMap } from "./DocumentMap";
import { DocumentsTab, type ListFilter } from "./DocumentsTab";
import { PrevalenceTab } from "./prevalence/PrevalenceTab";
import { ReviewTab } from "./ReviewTab";
import { SplitEditor } from "./SplitEditor";
import { TopicTree } from "./TopicTree";
import type { PanelProps } from "./types";
import { TypicalDocument } from "./TypicalDocument";
import { useDocumentActions } from "./useDocumentActions";

const TAB_NAMES = ["Words", "Documents", "Review", "Codes", "Prevalence", "Map", "Checks"] as const;
const MAP_NAMES = ["Topics", "Tree", "Documents"] as const;

export interface TabState {
  tab: (typeof TAB_NAMES)[number];
  filter: ListFilter; // of the Documents tab
  isOpen: boolean; // in the one-column layout, a closed panel shows only its tabs
}

interface Props extends PanelProps {
  tabState: TabState;
  onTabChange: (tabState: TabState) => void;
}

export function TopicPanel({ tabState: { tab, filter, isOpen }, onTabChange, ...panelProps }: Props) {
  const { snapshot, gestures } = panelProps;
  const { selectedTopic: topic, applyEdit } = gestures;
  const [splitTopicId, setSplitTopicId] = useState<number | null>(null);
  const isSplitting = splitTopicId === topic.id;
  const [mapName, setMapName] = useState<(typeof MAP_NAMES)[number]>("Topics");
  const [codesViewName, setCodesViewName] = useState<CodesViewName>("Counts");
  const actions = useDocumentActions(gestures);
  const showDocuments = (filter: ListFilter) => onTabChange({ tab: "Documents", filter, isOpen: true });
  const mergeItems = gestures.topics
    .filter(({ id }) => id !== topic.id)
    .map((other) => ({ label: formatTopicLabel(other), onSelect: () => applyEdit("merge", topic.id, other.id) }));
  return (
    <section class="kd-panel" aria-label="The selected topic" data-open={isOpen}>
      <header>
        <Swatch colour={topic.colour} />
        <span class="kd-id">{topic.id}</span>
        <NameField
          key={topic.id}
          value={topic.name ?? ""}
          label="Topic name"
          placeholder="Name this topic"
          onCommit={(name) => applyEdit("rename", topic.id, name)}
        />
        <IconButton
          icon="lock"
          label="Lock"
          hint="it neither gains nor loses words"
          pressed={!!topic.locked}
          onClick={() => applyEdit(topic.locked ? "unlock" : "lock", topic.id)}
        />
        <IconButton icon="trash" label="Delete topic" onClick={() => applyEdit("delete", topic.id)} />
        <span class="kd-panel-close">
          <IconButton
            icon="close"
            label="Close the panel"
            onClick={() => onTabChange({ tab, filter, isOpen: false })}
          />
        </span>
      </header>
      <div class="kd-topic-actions">
        <DescriptionField key={topic.id} {...panelProps} />
        <Button label="Split" pressed={isSplitting} onClick={() => setSplitTopicId(isSplitting ? null : topic.id)} />
        <Menu label="Merge" items={mergeItems} />
      </div>
      {isSplitting ? (
        <SplitEditor key={topic.id} gestures={gestures} onClose={() => setSplitTopicId(null)} />
      ) : (
        <>
          <Tabs
            names={TAB_NAMES}
            selectedName={tab}
            onSelect={(tab) => onTabChange({ tab, filter: {}, isOpen: true })}
          />
          <div class="kd-panel-body" role="tabpanel" aria-label={tab} tabIndex={0} ref={actions.panelRef}>
            {tab === "Words" && snapshot.sweep > 0 && <TypicalDocument {...panelProps} />}
            {tab === "Words" && (
              <WordChart onWordClick={(word) => word && showDocuments({ word, isTopicOnly: true })} />
            )}
            {tab === "Prevalence" && <PrevalenceTab {...panelProps} />}
            {tab === "Map" && (
              <div class="kd-chart-tab">
                <div class="kd-filters" role="group" aria-label="Map of">
                  {MAP_NAMES.map((name) => (
                    <Button label={name} pressed={name === mapName} onClick={() => setMapName(name)} />
                  ))}
                </div>
                {mapName === "Topics" && <TopicMap {...panelProps} />}
                {mapName === "Tree" && <TopicTree {...panelProps} />}
                {mapName === "Documents" && (
                  <DocumentMap {...panelProps} actions={actions} onList={(rows) => showDocuments({ rows })} />
                )}
              </div>
            )}
            {tab === "Review" && snapshot.sweep > 0 && <ReviewTab {...panelProps} />}
            {tab === "Codes" && snapshot.sweep > 0 && (
              <CodesTab
                {...panelProps}
                viewName={codesViewName}
                onViewChange={setCodesViewName}
                onList={(code) => (actions.focusPanel(), showDocuments({ code }))}
              />
            )}
            {tab === "Checks" && <ChecksTab {...panelProps} />}
            {tab === "Documents" && snapshot.sweep > 0 && (
              <DocumentsTab {...panelProps} actions={actions} filter={filter} onFilterChange={showDocuments} />
            )}
          </div>
          <ChangeSummary snapshot={snapshot} onList={() => showDocuments({ changed: true })} />
          {tab === "Words" && topic.left && (
            <p class="kd-dropout-words" title={topic.left.join(", ")}>
              <span class="kd-muted">Left since the last edit:</span> <s>{topic.left.join(", ")}</s>
            </p>
          )}
        </>
      )}
    </section>
  );
}
