<script setup lang="ts">
import type { TreeNode } from '@core/analysis/explain/model-summary';
import { computed } from 'vue';

const { node } = defineProps<{ node: TreeNode }>();

const leaves = computed(() => node.branches.filter(({ branches }) => branches.length === 0));
const subtrees = computed(() => node.branches.filter(({ branches }) => branches.length > 0));
</script>

<template>
  <div>
    <p class="row wrap">
      <span class="muted">{{ node.name }}</span>
      <b v-for="{ name } in leaves" :key="name" class="class">{{ name }}</b>
    </p>
    <ul>
      <li v-for="(subtree, index) in subtrees" :key="index"><ClassTree :node="subtree" /></li>
    </ul>
  </div>
</template>

<style scoped>
.class {
  padding: 0 8px;
  overflow-wrap: anywhere;
  border-radius: var(--radius);
  background: var(--surface-hover);
}

li {
  position: relative;
  margin-left: 6px;
  padding: 6px 0 0 18px;
  border-left: 1px solid var(--line-strong);
}

li:last-child {
  border-color: transparent;
}

li::before {
  position: absolute;
  top: 0;
  left: -1px;
  width: 12px;
  height: 16px;
  border: solid var(--line-strong);
  border-width: 0 0 1px 1px;
  content: '';
}
</style>
