<!-- While the page plays, this asks the server for a round, waits for the answer, and then asks for the next. -->
<template>
  <span></span>
</template>

<script>
module.exports = {
  mounted() {
    const pause = 150; // milliseconds between rounds, so that the eye can follow them
    this.asked = this.ticks;
    this.timer = setInterval(() => {
      if (this.playing && this.asked <= this.ticks) {
        this.asked = this.ticks + 1;
        this.tick();
      }
    }, pause);
  },
  destroyed() {
    clearInterval(this.timer);
  },
};
</script>
