<script setup lang="ts">
defineProps<{
  label: string;
  columnNames: string[];
  rows: (string | number | null)[][];
  /** The name of the column to show in bold. */
  highlightedColumn?: string | null;
}>();
</script>

<template>
  <div class="scroll-container" tabindex="0" role="group" :aria-label="label">
    <table class="table">
      <thead>
        <tr>
          <th v-for="(name, column) in columnNames" :key="column" class="truncate" :title="name">
            {{ name }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(cells, row) in rows" :key="row">
          <td
            v-for="(cell, column) in cells"
            :key="column"
            class="truncate"
            :class="{ highlighted: columnNames[column] === highlightedColumn }"
          >
            {{ cell ?? '–' }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.scroll-container {
  flex: none;
  overflow-x: auto;
}

.truncate {
  max-width: 240px;
}

.table .highlighted {
  font-weight: 600;
}
</style>
