package java.util;

import java.io.Serializable;
import java.lang.reflect.Array;
import patchproof.builtin.Host;

@SuppressWarnings("unchecked")
public class Arrays {
    private Arrays() {}

    /** A new array of the same type with count elements from start, padded with zeroes. */
    private static native Object slice(Object array, int start, int count);
    /** Compares two arrays of one primitive type. */
    private static native boolean same(Object a, Object b);
    private static native void sortPrimitives(Object array, int start, int end);
    /** key is an array of the same type with one element. */
    private static native int search(Object array, int start, int end, Object key);
    private static native void checkBounds(int length, int start, int end);

    static int compare(Comparator<?> order, Object a, Object b) {
        return order == null ? ((Comparable<Object>) a).compareTo(b) : ((Comparator<Object>) order).compare(a, b);
    }

    static Object[] boxed(Object array) {
        if (array == null || array instanceof Object[]) {
            return (Object[]) array;
        }
        Object[] boxes = new Object[Array.getLength(array)];
        for (int i = 0; i < boxes.length; i++) {
            boxes[i] = Array.get(array, i);
        }
        return boxes;
    }

    private static Object range(Object array, int start, int end) {
        if (start > end) {
            throw new IllegalArgumentException();
        }
        return slice(array, start, end - start);
    }

    private static final class ArrayList<E> extends AbstractList<E> implements RandomAccess, Serializable {
        private final E[] elements;

        ArrayList(E[] elements) { this.elements = Objects.requireNonNull(elements); }

        public int size() { return elements.length; }

        public E get(int index) { return elements[index]; }

        public E set(int index, E element) {
            E old = elements[index];
            elements[index] = element;
            return old;
        }
    }

    public static <T> List<T> asList(T... elements) { return new ArrayList<>(elements); }

    public static <T> T[] copyOf(T[] array, int length) { return (T[]) slice(array, 0, length); }

    public static <T> T[] copyOfRange(T[] array, int start, int end) { return (T[]) range(array, start, end); }

    public static <T, U> T[] copyOf(U[] array, int length, Class<? extends T[]> type) {
        if (length < 0 && Host.api() < 24) {
            throw new NegativeArraySizeException("length: " + length);
        }
        T[] copy = (T[]) Array.newInstance(type.getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, Math.min(length, array.length));
        return copy;
    }

    public static boolean equals(Object[] a, Object[] b) { return equal(a, b, false); }

    public static boolean deepEquals(Object[] a, Object[] b) { return equal(a, b, true); }

    private static boolean equal(Object[] a, Object[] b, boolean deep) {
        if (a == null || b == null || a.length != b.length) {
            return a == b;
        }
        for (int i = 0; i < a.length; i++) {
            if (!(deep ? Objects.deepEquals(a[i], b[i]) : Objects.equals(a[i], b[i]))) {
                return false;
            }
        }
        return true;
    }

    public static int hashCode(Object[] array) {
        if (array == null) {
            return 0;
        }
        int hash = 1;
        for (Object element : array) {
            hash = 31 * hash + Objects.hashCode(element);
        }
        return hash;
    }

    public static String toString(Object[] array) { return array == null ? "null" : asList(array).toString(); }

    public static String deepToString(Object[] array) {
        if (array == null) {
            return "null";
        }
        Object[] parts = copyOf(array, array.length, Object[].class);
        for (int i = 0; i < parts.length; i++) {
            if (parts[i] != null && parts[i].getClass().isArray()) {
                parts[i] = parts[i] == array ? "[...]" : deepToString(boxed(parts[i]));
            }
        }
        return toString(parts);
    }

    public static int binarySearch(Object[] array, Object key) { return binarySearch(array, key, null); }

    public static <T> int binarySearch(T[] array, T key, Comparator<? super T> order) {
        return Collections.binarySearch(asList(array), key, order);
    }

    public static void sort(Object[] array) { sort(array, null); }

    public static void sort(Object[] array, int start, int end) { sort(array, start, end, null); }

    public static <T> void sort(T[] array, Comparator<? super T> order) { sort(array, 0, array.length, order); }

    public static <T> void sort(T[] array, int start, int end, Comparator<? super T> order) {
        checkBounds(array.length, start, end);
        if (end - start < 2) {
            return;
        }
        int middle = start + end >>> 1;
        sort(array, start, middle, order);
        sort(array, middle, end, order);
        T[] left = copyOfRange(array, start, middle);
        for (int i = 0; i < left.length;) {
            array[start++] = middle < end && compare(order, left[i], array[middle]) > 0 ? array[middle++] : left[i++];
        }
    }

    private static void spread(Object array, int start, int end, Object value) {
        checkBounds(Array.getLength(array), start, end);
        if (start < end) {
            Array.set(array, start, value);
        }
        for (int done = 1; done < end - start; done *= 2) {
            System.arraycopy(array, start, array, start + done, Math.min(done, end - start - done));
        }
    }

    public static void fill(Object[] array, Object value) { fill(array, 0, array.length, value); }

    public static void fill(Object[] array, int start, int end, Object value) {
        checkBounds(array.length, start, end);
        while (start < end) {
            array[start++] = value;
        }
    }

    public static boolean[] copyOf(boolean[] a, int length) { return (boolean[]) slice(a, 0, length); }

    public static byte[] copyOf(byte[] a, int length) { return (byte[]) slice(a, 0, length); }

    public static char[] copyOf(char[] a, int length) { return (char[]) slice(a, 0, length); }

    public static short[] copyOf(short[] a, int length) { return (short[]) slice(a, 0, length); }

    public static int[] copyOf(int[] a, int length) { return (int[]) slice(a, 0, length); }

    public static long[] copyOf(long[] a, int length) { return (long[]) slice(a, 0, length); }

    public static float[] copyOf(float[] a, int length) { return (float[]) slice(a, 0, length); }

    public static double[] copyOf(double[] a, int length) { return (double[]) slice(a, 0, length); }

    public static boolean[] copyOfRange(boolean[] a, int start, int end) { return (boolean[]) range(a, start, end); }

    public static byte[] copyOfRange(byte[] a, int start, int end) { return (byte[]) range(a, start, end); }

    public static char[] copyOfRange(char[] a, int start, int end) { return (char[]) range(a, start, end); }

    public static short[] copyOfRange(short[] a, int start, int end) { return (short[]) range(a, start, end); }

    public static int[] copyOfRange(int[] a, int start, int end) { return (int[]) range(a, start, end); }

    public static long[] copyOfRange(long[] a, int start, int end) { return (long[]) range(a, start, end); }

    public static float[] copyOfRange(float[] a, int start, int end) { return (float[]) range(a, start, end); }

    public static double[] copyOfRange(double[] a, int start, int end) { return (double[]) range(a, start, end); }

    public static boolean equals(boolean[] a, boolean[] b) { return same(a, b); }

    public static boolean equals(byte[] a, byte[] b) { return same(a, b); }

    public static boolean equals(char[] a, char[] b) { return same(a, b); }

    public static boolean equals(short[] a, short[] b) { return same(a, b); }

    public static boolean equals(int[] a, int[] b) { return same(a, b); }

    public static boolean equals(long[] a, long[] b) { return same(a, b); }

    public static boolean equals(float[] a, float[] b) { return same(a, b); }

    public static boolean equals(double[] a, double[] b) { return same(a, b); }

    public static int hashCode(boolean[] a) { return hashCode(boxed(a)); }

    public static int hashCode(byte[] a) { return hashCode(boxed(a)); }

    public static int hashCode(char[] a) { return hashCode(boxed(a)); }

    public static int hashCode(short[] a) { return hashCode(boxed(a)); }

    public static int hashCode(int[] a) { return hashCode(boxed(a)); }

    public static int hashCode(long[] a) { return hashCode(boxed(a)); }

    public static int hashCode(float[] a) { return hashCode(boxed(a)); }

    public static int hashCode(double[] a) { return hashCode(boxed(a)); }

    public static String toString(boolean[] a) { return toString(boxed(a)); }

    public static String toString(byte[] a) { return toString(boxed(a)); }

    public static String toString(char[] a) { return toString(boxed(a)); }

    public static String toString(short[] a) { return toString(boxed(a)); }

    public static String toString(int[] a) { return toString(boxed(a)); }

    public static String toString(long[] a) { return toString(boxed(a)); }

    public static String toString(float[] a) { return toString(boxed(a)); }

    public static String toString(double[] a) { return toString(boxed(a)); }

    public static void fill(boolean[] a, boolean value) { spread(a, 0, a.length, value); }

    public static void fill(byte[] a, byte value) { spread(a, 0, a.length, value); }

    public static void fill(char[] a, char value) { spread(a, 0, a.length, value); }

    public static void fill(short[] a, short value) { spread(a, 0, a.length, value); }

    public static void fill(int[] a, int value) { spread(a, 0, a.length, value); }

    public static void fill(long[] a, long value) { spread(a, 0, a.length, value); }

    public static void fill(float[] a, float value) { spread(a, 0, a.length, value); }

    public static void fill(double[] a, double value) { spread(a, 0, a.length, value); }

    public static void fill(boolean[] a, int start, int end, boolean value) { spread(a, start, end, value); }

    public static void fill(byte[] a, int start, int end, byte value) { spread(a, start, end, value); }

    public static void fill(char[] a, int start, int end, char value) { spread(a, start, end, value); }

    public static void fill(short[] a, int start, int end, short value) { spread(a, start, end, value); }

    public static void fill(int[] a, int start, int end, int value) { spread(a, start, end, value); }

    public static void fill(long[] a, int start, int end, long value) { spread(a, start, end, value); }

    public static void fill(float[] a, int start, int end, float value) { spread(a, start, end, value); }

    public static void fill(double[] a, int start, int end, double value) { spread(a, start, end, value); }

    public static void sort(byte[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(char[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(short[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(int[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(long[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(float[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(double[] a) { sortPrimitives(a, 0, a.length); }

    public static void sort(byte[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(char[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(short[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(int[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(long[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(float[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static void sort(double[] a, int start, int end) { sortPrimitives(a, start, end); }

    public static int binarySearch(byte[] a, byte key) { return search(a, 0, a.length, new byte[] {key}); }

    public static int binarySearch(byte[] a, int start, int end, byte key) {
        return search(a, start, end, new byte[] {key});
    }

    public static int binarySearch(char[] a, char key) { return search(a, 0, a.length, new char[] {key}); }

    public static int binarySearch(char[] a, int start, int end, char key) {
        return search(a, start, end, new char[] {key});
    }

    public static int binarySearch(short[] a, short key) { return search(a, 0, a.length, new short[] {key}); }

    public static int binarySearch(short[] a, int start, int end, short key) {
        return search(a, start, end, new short[] {key});
    }

    public static int binarySearch(int[] a, int key) { return search(a, 0, a.length, new int[] {key}); }

    public static int binarySearch(int[] a, int start, int end, int key) {
        return search(a, start, end, new int[] {key});
    }

    public static int binarySearch(long[] a, long key) { return search(a, 0, a.length, new long[] {key}); }

    public static int binarySearch(long[] a, int start, int end, long key) {
        return search(a, start, end, new long[] {key});
    }

    public static int binarySearch(float[] a, float key) { return search(a, 0, a.length, new float[] {key}); }

    public static int binarySearch(float[] a, int start, int end, float key) {
        return search(a, start, end, new float[] {key});
    }

    public static int binarySearch(double[] a, double key) { return search(a, 0, a.length, new double[] {key}); }

    public static int binarySearch(double[] a, int start, int end, double key) {
        return search(a, start, end, new double[] {key});
    }
}
