<script setup lang="ts">
import type { LabelImportReport } from '@core/labels/import-report';
import { formatPlural } from '@core/util/text';
import { ArrowRight, ChevronDown, ChevronRight } from '@lucide/vue';
import { computed, ref, watch } from 'vue';
import MoreButton from '../../ui/MoreButton.vue';

const { report } = defineProps<{ report: LabelImportReport }>();

const PAGE_SIZE = 200;

const transitionLimit = ref(PAGE_SIZE);
const idLimit = ref(PAGE_SIZE);
const expandedIndex = ref<number | null>(null);
const newClasses = computed(() => new Set<string | null>(report.newClasses));

watch(
  () => report,
  () => (expandedIndex.value = null),
);
watch(expandedIndex, () => (idLimit.value = PAGE_SIZE));
</script>

<template>
  <ul class="transitions" aria-label="Changes">
    <li
      v-for="({ from, to, ids }, index) in report.transitions.slice(0, transitionLimit)"
      :key="index"
    >
      <button
        type="button"
        class="row transition"
        :aria-expanded="expandedIndex === index"
        @click="expandedIndex = expandedIndex === index ? null : index"
      >
        <component :is="expandedIndex === index ? ChevronDown : ChevronRight" class="muted" />
        <span class="truncate from" :class="{ muted: from === null }">{{
          from ?? 'No label'
        }}</span>
        <ArrowRight class="muted" aria-label="to" />
        <b class="truncate" :class="{ cleared: to === null }">{{ to ?? 'Cleared' }}</b>
        <span v-if="newClasses.has(to)" class="hint">new class</span>
        <span class="grow" />
        <span class="tabular-nums muted">{{ formatPlural(ids.length, 'item') }}</span>
      </button>
      <div v-if="expandedIndex === index" class="ids hint">
        <p v-for="id in ids.slice(0, idLimit)" :key="id" class="truncate" :title="id">{{ id }}</p>
        <MoreButton :remaining-count="ids.length - idLimit" @click="idLimit += PAGE_SIZE" />
      </div>
    </li>
    <li v-if="report.transitions.length > transitionLimit" class="ids">
      <MoreButton
        :remaining-count="report.transitions.length - transitionLimit"
        @click="transitionLimit += PAGE_SIZE"
      />
    </li>
  </ul>
</template>

<style scoped>
.transitions {
  min-height: 34px;
  max-height: 290px;
  overflow-y: auto;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

li + li {
  border-top: 1px solid var(--line);
}

.transition {
  width: 100%;
  padding: 6px 10px;
  white-space: nowrap;
}

.transition:hover {
  background: var(--surface-hover);
}

.from {
  flex: 0 0 26%;
  text-align: left;
}

.cleared {
  color: var(--error);
}

.ids {
  padding: 2px 10px 8px 34px;
}
</style>
