import { useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Swatch } from "../shared/controls";
import { formatNumber, formatPercent } from "../shared/format";
import { formatTopicLabel } from "../topic_table/types";
import type { Gestures } from "../topic_table/useGestures";
import type { ExplorerSnapshot } from "./types";

const [DEBOUNCE_MS, MAX_TOPIC_COUNT, MIN_TOPIC_SHARE] = [100, 3, 0.05];

export function useWordSearch(snapshot: ExplorerSnapshot) {
  const [query, setQuery] = useState("");
  const result = useRequest("search", query.trim() ? { query } : null, getDataVersion(snapshot), DEBOUNCE_MS)?.result;
  return { query, setQuery, result };
}

interface Props {
  search: ReturnType<typeof useWordSearch>;
  gestures: Gestures;
  onShowDocuments: (word: string) => void;
}

/** Searches the whole vocabulary. Each match is draggable, and shows its distribution over topics. */
export function WordSearch({ search: { query, setQuery, result }, gestures, onShowDocuments }: Props) {
  const renderTopicShare = ([id, share]: [number, number], rank: number) => {
    const topic = gestures.findTopic(id);
    if (!topic || (rank > 0 && share < MIN_TOPIC_SHARE)) return null;
    return (
      <button title={`Topic ${formatTopicLabel(topic)}`} onClick={() => gestures.selectTopic(id)}>
        <Swatch colour={topic.colour} /> {id} <span class="kd-muted">{formatPercent(share)}</span>
      </button>
    );
  };
  return (
    <div class="kd-search" onKeyDown={(event) => event.key === "Escape" && setQuery("")}>
      <input
        type="search"
        placeholder="Find a word…"
        aria-label="Find a word"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      {result && (
        <ul class="kd-popup" aria-label="Matching words">
          {result.matches.map(({ word, count, removed, spread }) => (
            <li key={word}>
              <button class="kd-word" data-match={word} {...gestures.getWordProps({ word, sourceTopic: null })}>
                {word}
              </button>
              <span class="kd-topic-shares">
                {removed && (
                  <button class="kd-link" onClick={() => gestures.applyEdit("restore_words", [word])}>
                    removed: bring back
                  </button>
                )}
                {spread.slice(0, MAX_TOPIC_COUNT).map(renderTopicShare)}
              </span>
              <button
                class="kd-link"
                title={`Read “${word}” in context`}
                onClick={() => (onShowDocuments(word), setQuery(""))}
              >
                {formatNumber(count)} uses
              </button>
            </li>
          ))}
          {result.note && <li class="kd-muted">{result.note}</li>}
        </ul>
      )}
    </div>
  );
}
