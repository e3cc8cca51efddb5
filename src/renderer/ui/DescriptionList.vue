<script setup lang="ts">
defineProps<{ entries: readonly { name: string; value: string | null }[] }>();
</script>

<template>
  <dl class="description-list">
    <template v-for="{ name, value } in entries" :key="name">
      <dt>{{ name }}</dt>
      <dd>{{ value ?? '–' }}</dd>
    </template>
  </dl>
</template>
