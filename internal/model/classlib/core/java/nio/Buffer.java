package java.nio;

public abstract class Buffer {
    final int capacity;
    int position, limit, mark = -1;

    Buffer(int capacity) { this.capacity = limit = capacity; }

    public final int capacity() { return capacity; }

    public final int position() { return position; }

    public final int limit() { return limit; }

    public final int remaining() { return limit - position; }

    public final boolean hasRemaining() { return position < limit; }

    public final Buffer position(int position) {
        if (position < 0 || position > limit) {
            throw new IllegalArgumentException("Bad position (limit " + limit + "): " + position);
        }
        this.position = position;
        if (mark > position) {
            mark = -1;
        }
        return this;
    }

    public final Buffer limit(int limit) {
        if (limit < 0 || limit > capacity) {
            throw new IllegalArgumentException("Bad limit (capacity " + capacity + "): " + limit);
        }
        this.limit = limit;
        return position(Math.min(position, limit));
    }

    public final Buffer mark() {
        mark = position;
        return this;
    }

    public final Buffer reset() {
        if (mark < 0) {
            throw new InvalidMarkException();
        }
        return position(mark);
    }

    public final Buffer rewind() {
        mark = -1;
        return position(0);
    }

    public final Buffer flip() { return limit(position).rewind(); }

    public final Buffer clear() { return limit(capacity).rewind(); }
}
