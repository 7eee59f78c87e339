<script>
import { onMount } from "svelte";
import { start } from "../../../by-name.js";

onMount(() => {
  globalThis.outcome = start();
});
</script>
