package java.nio;

import patchproof.builtin.Host;

public abstract class ByteBuffer extends Buffer implements Comparable<ByteBuffer> {
    private final byte[] bytes;
    private final int offset;
    private ByteOrder order = ByteOrder.BIG_ENDIAN;

    ByteBuffer(byte[] bytes, int offset, int capacity) {
        super(capacity);
        this.bytes = bytes;
        this.offset = offset;
    }

    private static ByteBuffer view(byte[] bytes, int offset, int capacity) {
        return new ByteBuffer(bytes, offset, capacity) {};
    }

    public static ByteBuffer allocate(int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException("capacity < 0: " + capacity);
        }
        return wrap(new byte[capacity]);
    }

    public static ByteBuffer allocateDirect(int capacity) { return allocate(capacity); }

    public static ByteBuffer wrap(byte[] bytes) { return view(bytes, 0, bytes.length); }

    public static ByteBuffer wrap(byte[] bytes, int start, int count) {
        Host.checkRange(bytes.length, start, count);
        return (ByteBuffer) wrap(bytes).limit(start + count).position(start);
    }

    public ByteBuffer slice() { return view(bytes, offset + position, remaining()); }

    public ByteBuffer duplicate() { return (ByteBuffer) view(bytes, offset, capacity).limit(limit).position(position); }

    public ByteBuffer compact() {
        int held = remaining();
        System.arraycopy(bytes, offset + position, bytes, offset, held);
        return (ByteBuffer) clear().position(held);
    }

    public final boolean hasArray() { return true; }

    public final byte[] array() { return bytes; }

    public final int arrayOffset() { return offset; }

    public final ByteOrder order() { return order; }

    public final ByteBuffer order(ByteOrder order) {
        this.order = order;
        return this;
    }

    /** Moves past some bytes, and returns where they start. */
    private int advance(int count, boolean writing) {
        if (count > limit - position) {
            throw writing ? new BufferOverflowException() : new BufferUnderflowException();
        }
        return (position += count) - count;
    }

    private int locate(int index, int size) {
        if (index < 0 || index > limit - size) {
            throw new IndexOutOfBoundsException("index=" + index + ", limit=" + limit);
        }
        return offset + index;
    }

    private long load(int index, int size) {
        long value = 0;
        for (int at = locate(index, size), i = 0; i < size; i++) {
            value = value << 8 | bytes[at + (order == ByteOrder.BIG_ENDIAN ? i : size - 1 - i)] & 0xff;
        }
        return value;
    }

    private ByteBuffer store(int index, int size, long value) {
        for (int at = locate(index, size), i = 0; i < size; i++, value >>= 8) {
            bytes[at + (order == ByteOrder.BIG_ENDIAN ? size - 1 - i : i)] = (byte) value;
        }
        return this;
    }

    public byte get() { return bytes[offset + advance(1, false)]; }

    public byte get(int index) { return bytes[locate(index, 1)]; }

    public char getChar() { return getChar(advance(2, false)); }

    public char getChar(int index) { return (char) load(index, 2); }

    public short getShort() { return getShort(advance(2, false)); }

    public short getShort(int index) { return (short) load(index, 2); }

    public int getInt() { return getInt(advance(4, false)); }

    public int getInt(int index) { return (int) load(index, 4); }

    public long getLong() { return getLong(advance(8, false)); }

    public long getLong(int index) { return load(index, 8); }

    public float getFloat() { return Float.intBitsToFloat(getInt()); }

    public double getDouble() { return Double.longBitsToDouble(getLong()); }

    public ByteBuffer put(byte value) { return put(advance(1, true), value); }

    public ByteBuffer put(int index, byte value) { return store(index, 1, value); }

    public ByteBuffer putChar(char value) { return putShort((short) value); }

    public ByteBuffer putShort(short value) { return putShort(advance(2, true), value); }

    public ByteBuffer putShort(int index, short value) { return store(index, 2, value); }

    public ByteBuffer putInt(int value) { return putInt(advance(4, true), value); }

    public ByteBuffer putInt(int index, int value) { return store(index, 4, value); }

    public ByteBuffer putLong(long value) { return putLong(advance(8, true), value); }

    public ByteBuffer putLong(int index, long value) { return store(index, 8, value); }

    public ByteBuffer putFloat(float value) { return putInt(Float.floatToRawIntBits(value)); }

    public ByteBuffer putDouble(double value) { return putLong(Double.doubleToRawLongBits(value)); }

    public ByteBuffer get(byte[] into) { return get(into, 0, into.length); }

    public ByteBuffer get(byte[] into, int start, int count) {
        Host.checkRange(into.length, start, count);
        System.arraycopy(bytes, offset + advance(count, false), into, start, count);
        return this;
    }

    public final ByteBuffer put(byte[] from) { return put(from, 0, from.length); }

    public ByteBuffer put(byte[] from, int start, int count) {
        Host.checkRange(from.length, start, count);
        System.arraycopy(from, start, bytes, offset + advance(count, true), count);
        return this;
    }

    public ByteBuffer put(ByteBuffer from) {
        put(from.bytes, from.offset + from.position, from.remaining());
        from.position = from.limit;
        return this;
    }

    public int compareTo(ByteBuffer other) {
        for (int i = 0; i < remaining() && i < other.remaining(); i++) {
            int difference = get(position + i) - other.get(other.position + i);
            if (difference != 0) {
                return Host.api() < 24 ? Integer.signum(difference) : difference;
            }
        }
        return remaining() - other.remaining();
    }

    public boolean equals(Object other) { return other instanceof ByteBuffer && compareTo((ByteBuffer) other) == 0; }

    public int hashCode() {
        int hash = Host.api() < 24 ? 0 : 1;
        for (int i = limit - 1; i >= position; i--) {
            hash = (Host.api() < 24 ? 1 : 31) * hash + get(i);
        }
        return hash;
    }
}
