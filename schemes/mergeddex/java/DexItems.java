package patchproof.loader;

import java.io.IOException;

/** Copies the items of a dex with new indexes and offsets. It is the twin of dexdiff's item.go. */
final class DexItems {
    private static final int PLAIN = 0;
    private static final int STRING = 1;
    private static final int TYPE = 2;
    private static final int PROTO = 3;
    private static final int FIELD = 4;
    private static final int METHOD = 5;
    private static final int OFFSET = 6;

    private final DexMerge merge;

    DexItems(DexMerge merge) {
        this.merge = merge;
    }

    /** Copies one item of a type of the map list. */
    void copy(int kind) throws IOException {
        if (kind < 0x2000 || kind == 0x2001 || kind == 0x2006) {
            merge.align();
        }
        switch (kind) {
            case 0x0001: // string_id_item
                fixed(4, OFFSET);
                break;
            case 0x0002: // type_id_item
                fixed(4, STRING);
                break;
            case 0x0003: // proto_id_item
                words(1, STRING, TYPE, OFFSET);
                break;
            case 0x0004: // field_id_item
            case 0x0005: // method_id_item
                fixed(2, TYPE);
                fixed(2, kind == 0x0004 ? TYPE : PROTO);
                fixed(4, STRING);
                break;
            case 0x0006: // class_def_item
                words(1, TYPE, PLAIN, TYPE, OFFSET, STRING, OFFSET, OFFSET, OFFSET);
                break;
            case 0x1001: // type_list
                for (int left = fixed(4, PLAIN); left > 0; left--) {
                    fixed(2, TYPE);
                }
                break;
            case 0x1002: // annotation_set_ref_list
            case 0x1003: // annotation_set_item
                words(fixed(4, PLAIN), OFFSET);
                break;
            case 0x2000:
                classData();
                break;
            case 0x2001:
                code();
                break;
            case 0x2003:
                debugInfo();
                break;
            case 0x2004: // annotation_item
                fixed(1, PLAIN);
                annotation();
                break;
            case 0x2005:
                array();
                break;
            case 0x2006: // annotations_directory_item
                fixed(4, OFFSET);
                int fields = fixed(4, PLAIN);
                int methods = fixed(4, PLAIN) + fixed(4, PLAIN);
                words(fields, FIELD, OFFSET);
                words(methods, METHOD, OFFSET);
                break;
            default:
                throw new IOException("the diff renumbers items of the unknown type " + kind);
        }
    }

    private void classData() throws IOException {
        int[] counts = {uleb(PLAIN), uleb(PLAIN), uleb(PLAIN), uleb(PLAIN)};
        for (int list = 0; list < counts.length; list++) {
            for (int i = 0, old = 0, previous = 0; i < counts[list]; i++) {
                int index = map(list < 2 ? FIELD : METHOD, old += readUleb());
                writeUleb(index - previous);
                previous = index;
                uleb(PLAIN);
                if (list >= 2) {
                    uleb(OFFSET);
                }
            }
        }
    }

    private void code() throws IOException {
        merge.copy(6);
        int tries = fixed(2, PLAIN);
        fixed(4, OFFSET);
        int units = fixed(4, PLAIN);
        for (int end = merge.position() + 2 * units; merge.position() < end; ) {
            instruction();
        }
        if (tries == 0) {
            return;
        }
        merge.copy(units % 2 * 2 + tries * 8);
        for (int lists = uleb(PLAIN); lists > 0; lists--) {
            int start = merge.position();
            int size = verbatimLeb();
            int unused = Math.max(32 - 7 * (merge.position() - start), 0);
            size = size << unused >> unused;
            for (int left = Math.abs(size); left > 0; left--) {
                uleb(TYPE);
                uleb(PLAIN);
            }
            if (size <= 0) {
                uleb(PLAIN);
            }
        }
    }

    private void instruction() throws IOException {
        int unit = fixed(2, PLAIN);
        int row = merge.opcodes[unit & 0xff];
        if (unit == 0x100) { // packed-switch-payload
            merge.copy(fixed(2, PLAIN) * 4 + 4);
        } else if (unit == 0x200) { // sparse-switch-payload
            merge.copy(fixed(2, PLAIN) * 8);
        } else if (unit == 0x300) { // fill-array-data-payload
            merge.copy(fixed(2, PLAIN) * fixed(4, PLAIN) + 1 & ~1);
        } else if (row >> 4 == PLAIN) {
            merge.copy(2 * row - 2);
        } else {
            int width = (unit & 0xff) == 0x1b ? 4 : 2; // const-string/jumbo
            fixed(width, row >> 4);
            merge.copy(2 * (row & 15) - 2 - width);
        }
    }

    private void debugInfo() throws IOException {
        uleb(PLAIN);
        for (int left = uleb(PLAIN); left > 0; left--) {
            ulebPlusOne(STRING);
        }
        for (int op; (op = fixed(1, PLAIN)) != 0; ) {
            if (op <= 6) {
                verbatimLeb();
            }
            if (op == 3 || op == 4) { // DBG_START_LOCAL and its extended form
                ulebPlusOne(STRING);
                ulebPlusOne(TYPE);
            }
            if (op == 4 || op == 9) { // a signature, or DBG_SET_FILE
                ulebPlusOne(STRING);
            }
        }
    }

    private void annotation() throws IOException {
        uleb(TYPE);
        for (int left = uleb(PLAIN); left > 0; left--) {
            uleb(STRING);
            value();
        }
    }

    private void array() throws IOException {
        for (int left = uleb(PLAIN); left > 0; left--) {
            value();
        }
    }

    private void value() throws IOException {
        int head = merge.read();
        int type = head & 31;
        int map = type == 0x17 ? STRING : type == 0x18 ? TYPE
                : type == 0x19 || type == 0x1b ? FIELD : type == 0x1a ? METHOD : PLAIN;
        if (map != PLAIN) {
            int index = map(map, read((head >> 5) + 1));
            int size = index >>> 8 == 0 ? 1 : index >>> 16 == 0 ? 2 : index >>> 24 == 0 ? 3 : 4;
            merge.write(size - 1 << 5 | type);
            write(size, index);
            return;
        }
        merge.write(head);
        if (type == 0x1c) {
            array();
        } else if (type == 0x1d) {
            annotation();
        } else if (type < 0x1c) {
            merge.copy((head >> 5) + 1);
        }
    }

    private int map(int map, int value) {
        return map == PLAIN || value == -1 || map == OFFSET && value == 0 ? value : merge.renumber(map, value);
    }

    private void words(int count, int... maps) throws IOException {
        for (; count > 0; count--) {
            for (int map : maps) {
                fixed(4, map);
            }
        }
    }

    /** Like uleb, it copies one number and returns its old value. */
    private int fixed(int size, int map) throws IOException {
        int value = read(size);
        write(size, map(map, value));
        return value;
    }

    private int uleb(int map) throws IOException {
        int value = readUleb();
        writeUleb(map(map, value));
        return value;
    }

    private void ulebPlusOne(int map) throws IOException {
        writeUleb(map(map, readUleb() - 1) + 1);
    }

    /** Copies a number that may be signed, and returns its bits. */
    private int verbatimLeb() throws IOException {
        int value = 0;
        for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
            value |= ((part = fixed(1, PLAIN)) & 0x7f) << shift;
        }
        return value;
    }

    private int read(int size) throws IOException {
        int value = 0;
        for (int i = 0; i < size; i++) {
            value |= merge.read() << 8 * i;
        }
        return value;
    }

    private void write(int size, int value) throws IOException {
        for (int i = 0; i < size; i++) {
            merge.write(value >>> 8 * i);
        }
    }

    private int readUleb() throws IOException {
        int value = 0;
        for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
            value |= ((part = merge.read()) & 0x7f) << shift;
        }
        return value;
    }

    private void writeUleb(int value) throws IOException {
        for (; value >>> 7 != 0; value >>>= 7) {
            merge.write(value | 0x80);
        }
        merge.write(value);
    }
}
