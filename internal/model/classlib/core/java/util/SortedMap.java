package java.util;

public interface SortedMap<K, V> extends Map<K, V> {
    Comparator<? super K> comparator();
    K firstKey();
    K lastKey();
    SortedMap<K, V> headMap(K end);
    SortedMap<K, V> tailMap(K start);
    SortedMap<K, V> subMap(K start, K end);
}
