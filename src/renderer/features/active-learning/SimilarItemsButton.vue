<script setup lang="ts">
import BaseButton from '../../ui/BaseButton.vue';
import KeyCap from '../../ui/KeyCap.vue';
</script>

<template>
  <BaseButton title="Find the items that are most like this one">
    More like this <KeyCap name="m" />
  </BaseButton>
</template>
