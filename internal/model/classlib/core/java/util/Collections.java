package java.util;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

@SuppressWarnings({"unchecked", "rawtypes"})
public class Collections {
    public static final List EMPTY_LIST = unmodifiableList(new ArrayList<Object>());
    public static final Set EMPTY_SET = unmodifiableSet(new HashSet<Object>());
    public static final Map EMPTY_MAP = unmodifiableMap(new HashMap<Object, Object>());

    private Collections() {}

    public static <T> List<T> emptyList() { return EMPTY_LIST; }

    public static <T> Set<T> emptySet() { return EMPTY_SET; }

    public static <K, V> Map<K, V> emptyMap() { return EMPTY_MAP; }

    public static <T> Iterator<T> emptyIterator() { return EMPTY_LIST.iterator(); }

    public static <T> Enumeration<T> emptyEnumeration() { return enumeration(EMPTY_LIST); }

    public static <T> List<T> singletonList(T element) { return nCopies(1, element); }

    public static <T> Set<T> singleton(T element) { return new ReadOnly.SetView<>(singletonList(element)); }

    public static <K, V> Map<K, V> singletonMap(K key, V value) {
        Map<K, V> map = new HashMap<>();
        map.put(key, value);
        return unmodifiableMap(map);
    }

    public static <T> List<T> nCopies(int count, T element) {
        if (count < 0) {
            throw new IllegalArgumentException("count: " + count);
        }
        Object[] copies = new Object[count];
        Arrays.fill(copies, element);
        return unmodifiableList((List<T>) Arrays.asList(copies));
    }

    public static <T> Collection<T> unmodifiableCollection(Collection<? extends T> all) {
        return new ReadOnly.CollectionView<>((Collection<T>) all);
    }

    public static <T> List<T> unmodifiableList(List<? extends T> list) {
        return new ReadOnly.ListView<>((List<T>) list);
    }

    public static <T> Set<T> unmodifiableSet(Set<? extends T> set) { return new ReadOnly.SetView<>((Set<T>) set); }

    public static <K, V> Map<K, V> unmodifiableMap(Map<? extends K, ? extends V> map) {
        return new ReadOnly.MapView<>((Map<K, V>) map);
    }

    public static <T> Collection<T> synchronizedCollection(Collection<T> all) { return locked(Collection.class, all); }

    public static <T> List<T> synchronizedList(List<T> list) { return locked(List.class, list); }

    public static <T> Set<T> synchronizedSet(Set<T> set) { return locked(Set.class, set); }

    public static <K, V> Map<K, V> synchronizedMap(Map<K, V> map) { return locked(Map.class, map); }

    private static <T> T locked(Class<?> type, final T target) {
        return (T) Proxy.newProxyInstance(null, new Class<?>[] {type}, new InvocationHandler() {
            public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
                synchronized (proxy) {
                    try {
                        return method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }
            }
        });
    }

    public static <T> Set<T> newSetFromMap(final Map<T, Boolean> map) {
        if (!map.isEmpty()) {
            throw new IllegalArgumentException("map is not empty");
        }
        return new AbstractSet<T>() {
            public int size() { return map.size(); }
            public boolean contains(Object element) { return map.containsKey(element); }
            public boolean add(T element) { return map.put(element, true) == null; }
            public boolean remove(Object element) { return map.remove(element) != null; }
            public Iterator<T> iterator() { return map.keySet().iterator(); }
        };
    }

    public static <T> boolean addAll(Collection<? super T> all, T... elements) {
        return all.addAll(Arrays.asList(elements));
    }

    public static <T> Enumeration<T> enumeration(Collection<T> all) {
        final Iterator<T> elements = all.iterator();
        return new Enumeration<T>() {
            public boolean hasMoreElements() { return elements.hasNext(); }
            public T nextElement() { return elements.next(); }
        };
    }

    public static <T> ArrayList<T> list(Enumeration<T> elements) {
        ArrayList<T> list = new ArrayList<>();
        while (elements.hasMoreElements()) {
            list.add(elements.nextElement());
        }
        return list;
    }

    public static <T extends Comparable<? super T>> void sort(List<T> list) { sort(list, null); }

    public static <T> void sort(List<T> list, Comparator<? super T> order) {
        T[] sorted = (T[]) list.toArray();
        Arrays.sort(sorted, order);
        for (int i = 0; i < sorted.length; i++) {
            list.set(i, sorted[i]);
        }
    }

    public static <T> int binarySearch(List<? extends Comparable<? super T>> list, T key) {
        return binarySearch((List<T>) list, key, null);
    }

    public static <T> int binarySearch(List<? extends T> list, T key, Comparator<? super T> order) {
        int low = 0;
        for (int high = list.size() - 1; low <= high;) {
            int middle = low + high >>> 1, side = Arrays.compare(order, list.get(middle), key);
            if (side == 0) {
                return middle;
            }
            if (side < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ~low;
    }

    public static void swap(List<?> list, int i, int j) { ((List) list).set(i, ((List) list).set(j, list.get(i))); }

    public static void reverse(List<?> list) {
        for (int i = 0, j = list.size() - 1; i < j; i++, j--) {
            swap(list, i, j);
        }
    }

    public static void shuffle(List<?> list) { shuffle(list, new Random()); }

    public static void shuffle(List<?> list, Random random) {
        for (int i = list.size() - 1; i > 0; i--) {
            swap(list, i, random.nextInt(i + 1));
        }
    }

    public static <T> Comparator<T> reverseOrder() { return reverseOrder(null); }

    public static <T> Comparator<T> reverseOrder(final Comparator<T> order) {
        return new Comparator<T>() {
            public int compare(T a, T b) { return Arrays.compare(order, b, a); }
        };
    }

    public static <T extends Object & Comparable<? super T>> T min(Collection<? extends T> all) {
        return min(all, null);
    }

    public static <T extends Object & Comparable<? super T>> T max(Collection<? extends T> all) {
        return max(all, null);
    }

    public static <T> T max(Collection<? extends T> all, Comparator<? super T> order) {
        return min(all, reverseOrder(order));
    }

    public static <T> T min(Collection<? extends T> all, Comparator<? super T> order) {
        T least = all.iterator().next();
        for (T element : all) {
            if (Arrays.compare(order, element, least) < 0) {
                least = element;
            }
        }
        return least;
    }

    public static int frequency(Collection<?> all, Object element) {
        int count = 0;
        for (Object candidate : all) {
            count += Objects.equals(element, candidate) ? 1 : 0;
        }
        return count;
    }

    public static boolean disjoint(Collection<?> a, Collection<?> b) {
        for (Object element : a) {
            if (b.contains(element)) {
                return false;
            }
        }
        return true;
    }

    public static <T> void fill(List<? super T> list, T element) {
        for (int i = 0; i < list.size(); i++) {
            list.set(i, element);
        }
    }

    public static <T> void copy(List<? super T> destination, List<? extends T> source) {
        if (source.size() > destination.size()) {
            throw new IndexOutOfBoundsException("Source does not fit in dest");
        }
        for (int i = 0; i < source.size(); i++) {
            destination.set(i, source.get(i));
        }
    }

    public static void rotate(List<?> list, int distance) {
        Object[] elements = list.toArray();
        for (int i = 0; i < elements.length && distance % elements.length != 0; i++) {
            ((List) list).set((i + distance % elements.length + elements.length) % elements.length, elements[i]);
        }
    }
}
