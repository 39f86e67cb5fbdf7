import java.io.*;
import java.util.*;

class Containers extends Program {
    static void showLists() {
        List<List<Integer>> lists = Arrays.<List<Integer>>asList(
                new ArrayList<Integer>(), new LinkedList<Integer>(), new Vector<Integer>());
        for (List<Integer> list : lists) {
            for (int i = 0; i < 20; i++) {
                list.add(i % 3 == 0 ? 0 : i / 2, i);
            }
            list.remove(3);
            list.remove(Integer.valueOf(7));
            list.subList(2, 5).clear();
            list.addAll(1, Arrays.asList(50, 4));
            for (Iterator<Integer> i = list.iterator(); i.hasNext();) {
                if (i.next() % 5 == 1) {
                    i.remove();
                }
            }
            p(list, list.indexOf(4), list.lastIndexOf(4), list.hashCode(), list.equals(lists.get(0)),
                    list.toArray(new Number[0]).getClass());
        }
    }

    static void showChangeDuringIteration() {
        List<String> list = new ArrayList<>(Arrays.asList("a", "b", "c"));
        for (String s : list) {
            list.add(s);
        }
    }

    static void showDeques() {
        Deque<String> deque = new ArrayDeque<>();
        deque.push("b");
        deque.addLast("c");
        deque.offerFirst("a");
        p(deque.toString(), deque.pollLast(), deque.pop(), deque.peek(), deque.poll(), deque.poll());
        deque.element();
    }

    static void showMaps() {
        Map<Integer, String> map = new HashMap<>();
        for (int i = 0; i < 200; i++) {
            map.put(i * 67, "v" + i);
        }
        for (int i = 3; i < 200; i++) {
            map.remove(i * 67);
        }
        p(new TreeMap<>(map), map.put(null, null), map.containsKey(null), map.containsValue("v1"), map.hashCode(),
                map.keySet().remove(67), map.size());
        Map<String, Integer> recent = new LinkedHashMap<String, Integer>(4, 1, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
                return size() > 2;
            }
        };
        recent.put("a", 1);
        recent.put("b", 2);
        recent.get("a");
        recent.put("c", 3);
        TreeSet<String> sorted = new TreeSet<>(Collections.<String>reverseOrder());
        Collections.addAll(sorted, "b", "d", "a", "b");
        p(recent, recent.values(), sorted, sorted.first(), sorted.floor("c"), sorted.equals(new HashSet<>(sorted)));
    }

    static void showSorting() {
        String[] words = {"bb", "a", "cc", "d", "aa"};
        Arrays.sort(words, new Comparator<String>() {
            public int compare(String a, String b) { return a.length() - b.length(); }
        });
        double[] reals = {Double.NaN, 0, -0.0, -1};
        byte[] bytes = {5, -5, 0};
        Arrays.sort(reals);
        Arrays.sort(bytes);
        p(words, reals, bytes, Arrays.binarySearch(new int[] {1, 4, 9}, 5), Collections.max(Arrays.asList(words)));
    }

    static void showArrays() {
        int[] numbers = {1, 2, 3, 4, 5};
        System.arraycopy(numbers, 0, numbers, 1, 3);
        long[] filled = new long[7];
        Arrays.fill(filled, 1, 6, 9);
        p(numbers, filled, Arrays.copyOfRange(numbers, 3, 7), Arrays.hashCode(filled),
                Arrays.equals(new byte[0], new byte[0]), Arrays.equals(numbers, new int[5]), new int[2][1]);
        System.arraycopy(new Object[] {"a", 1}, 0, new String[2], 0, 2);
    }

    static void showViews() {
        List<String> list = Collections.synchronizedList(new ArrayList<String>());
        list.add("a");
        p(list, Collections.singletonMap("k", 1), Collections.nCopies(2, 'x'), Collections.emptySet());
        Collections.unmodifiableList(list).add("b");
    }

    static void showProperties() throws IOException {
        Properties loaded = new Properties();
        loaded.load(new StringReader("# note\r\n a = b\\\n   c\nk\\ 1:\\u20ac\\t\nbare\nx y=z\n"));
        p(new TreeMap<>(loaded), new Properties(loaded).getProperty("a"), System.getProperty("line.separator"),
                System.getProperty("none", "-"));
    }

    static void showClones() {
        Properties original = new Properties();
        original.put("k", "v");
        Properties copy = (Properties) original.clone();
        LinkedHashSet<?> set = (LinkedHashSet<?>) new LinkedHashSet<>(Arrays.asList(3, 1)).clone();
        LinkedHashMap<?, ?> map = (LinkedHashMap<?, ?>) new LinkedHashMap<>(original).clone();
        original.clear();
        p(original, copy, set, map);
    }

    static void showOtherContainers() {
        PriorityQueue<Integer> queue = new PriorityQueue<>(Arrays.asList(5, 1, 3));
        queue.add(2);
        Map<String, Integer> identities = new IdentityHashMap<>();
        identities.put("a", 1);
        identities.put(new String("a"), 2);
        BitSet bits = new BitSet();
        bits.set(3, 70);
        bits.clear(4, 69);
        p(queue.poll(), queue.poll(), queue.peek(), queue.size(), identities.size(), identities.get("a"),
                identities.keySet().contains(new String("a")));
        p(bits, bits.length(), bits.cardinality(), bits.nextSetBit(4), bits.nextClearBit(3), bits.get(500));
    }

    static void showRandom() {
        Random random = new Random(42);
        byte[] bytes = new byte[5];
        random.nextBytes(bytes);
        p(bytes, random.nextInt(), random.nextInt(10), random.nextInt(16), random.nextLong(), random.nextDouble(),
                new UUID(-2, 3));
    }
}
