spring.kafka:
  consumer.auto-offset-reset: earliest
  listener.immediate-stop: true   # stop after the current record, not the whole fetch
