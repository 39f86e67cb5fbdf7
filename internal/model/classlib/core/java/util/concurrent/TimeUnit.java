package java.util.concurrent;

public enum TimeUnit {
    NANOSECONDS(1),
    MICROSECONDS(1000),
    MILLISECONDS(1000000),
    SECONDS(1000000000),
    MINUTES(60000000000L),
    HOURS(3600000000000L),
    DAYS(86400000000000L);

    private final long nanos;
    TimeUnit(long nanos) { this.nanos = nanos; }

    public long convert(long amount, TimeUnit from) {
        if (from.nanos <= nanos) {
            return amount / (nanos / from.nanos);
        }
        long factor = from.nanos / nanos;
        return amount > Long.MAX_VALUE / factor    ? Long.MAX_VALUE
                : amount < Long.MIN_VALUE / factor ? Long.MIN_VALUE
                                                   : amount * factor;
    }

    public long toNanos(long amount) { return NANOSECONDS.convert(amount, this); }

    public long toMicros(long amount) { return MICROSECONDS.convert(amount, this); }

    public long toMillis(long amount) { return MILLISECONDS.convert(amount, this); }

    public long toSeconds(long amount) { return SECONDS.convert(amount, this); }

    public long toMinutes(long amount) { return MINUTES.convert(amount, this); }

    public long toHours(long amount) { return HOURS.convert(amount, this); }

    public long toDays(long amount) { return DAYS.convert(amount, this); }

    public void sleep(long amount) throws InterruptedException {
        if (amount > 0) {
            Thread.sleep(toMillis(amount), (int) (toNanos(amount) % 1000000));
        }
    }
}
