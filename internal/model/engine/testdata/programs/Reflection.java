import java.io.IOException;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

class Reflection extends Program {
    enum Colour {
        RED,
        GREEN {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Patch {
        String value();
        int[] levels() default {19, 21};
        Colour colour() default Colour.RED;
        Class<?> target() default Object.class;
    }

    public interface Price {
        long tax(int amount, double rate) throws IOException;
    }

    @Patch(value = "base", colour = Colour.GREEN)
    public static class Base {
        public static final int LIMIT = Integer.parseInt("3");
        public short small = -2;
        @Patch("field") private String secret = "s";

        public Base() {}

        private Base(long seed) { small = (short) seed; }

        @Patch(value = "method", levels = 28)
        public Object name() {
            return "base";
        }

        static double add(long a, double b) { return a + b; }

        void fail() throws IOException { throw new IOException(); }
    }

    public static class Derived extends Base {
        @Override
        public String name() {
            return "derived";
        }
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("");
    }

    static void showNames() {
        Class<?> anonymous = new Object() {}.getClass();
        for (Class<?> c :
                new Class<?>[] {Derived.class, Price.class, int[][].class, Base[].class, void.class, Colour.class}) {
            p(c, c.getSimpleName(), c.getCanonicalName(), c.getSuperclass(), c.getDeclaringClass(), c.isEnum(),
                    Modifier.isAbstract(c.getModifiers()));
        }
        p(anonymous.isAnonymousClass(), anonymous.getSimpleName(), anonymous.getEnclosingMethod().getName(),
                Modifier.toString(Base.class.getModifiers()));
        p(Colour.valueOf("GREEN").getDeclaringClass(), Colour.class.getEnumConstants(),
                String.class.getClassLoader().getClass(), int.class.getClassLoader());
    }

    static void showForName() {
        for (String name : new String[] {
                     "[[I", "[Ljava.lang.String;", "java/lang/String", "int", "[V", "No", "Reflection$Broken"}) {
            try {
                p(Class.forName(name));
            } catch (Throwable e) {
                p(name, name(e));
            }
        }
    }

    static void showFields() throws Exception {
        Base base = new Derived();
        Field small = Derived.class.getField("small"), secret = Base.class.getDeclaredField("secret");
        small.setByte(base, (byte) 7);
        secret.setAccessible(true);
        secret.set(base, "t");
        p(small, small.getLong(base), small.getFloat(base), small.get(base).getClass(), secret.get(base),
                Base.class.getField("LIMIT").get(null), small.equals(Base.class.getField("small")));
        small.set(base, 7);
    }

    static void showFinalField() throws Exception { Base.class.getField("LIMIT").set(null, 4); }

    static void showPrivateField() throws Exception { Base.class.getDeclaredField("secret").get(new Base()); }

    static void showInheritedField() throws Exception { Derived.class.getDeclaredField("small"); }

    static void showMethods() throws Exception {
        Method add = Base.class.getDeclaredMethod("add", long.class, double.class),
               fail = Base.class.getDeclaredMethod("fail");
        p(add, add.invoke(null, 'a', 1.5f), fail.getExceptionTypes(),
                Base.class.getMethod("name").invoke(new Derived()), Derived.class.getMethod("name").getReturnType());
        try {
            fail.invoke(new Base());
        } catch (InvocationTargetException e) {
            p(name(e.getCause()), e.getCause().getStackTrace()[0].getMethodName());
        }
        fail.invoke("not a Base");
    }

    static void showConstructors() throws Exception {
        Constructor<Base> hidden = Base.class.getDeclaredConstructor(long.class);
        hidden.setAccessible(true);
        p(hidden, hidden.newInstance(5).small, Base.class.getConstructors().length,
                String.class.getConstructor(char[].class).newInstance(new char[] {'s'}));
        Price.class.newInstance();
    }

    static void showArrays() {
        Object longs = Array.newInstance(long.class, 2);
        Array.set(longs, 1, 'a');
        p(longs, Array.getDouble(longs, 1), Array.newInstance(String.class, 1, 2));
        Array.getInt(longs, 0);
    }

    static void showAnnotations() throws Exception {
        Patch onClass = Derived.class.getAnnotation(Patch.class),
              onMethod = Base.class.getMethod("name").getAnnotation(Patch.class);
        p(onClass.value(), onClass.levels(), onClass.colour(), onClass.target(), onClass.annotationType(),
                Derived.class.getDeclaredAnnotations());
        p(onMethod.levels(), onMethod.equals(onClass),
                Base.class.getDeclaredField("secret").getAnnotation(Patch.class).value());
    }

    static void showProxy() throws Exception {
        Price price = (Price) Proxy.newProxyInstance(
                Price.class.getClassLoader(), new Class<?>[] {Price.class, Runnable.class}, new InvocationHandler() {
                    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
                        p(method.getDeclaringClass(), method.getName(),
                                method.getName().equals("run") ? null : arguments);
                        if (method.getName().equals("run")) {
                            throw new IOException();
                        }
                        return 1L << 40;
                    }
                });
        p(price.tax(1, 0.5), Proxy.isProxyClass(price.getClass()), Proxy.isProxyClass(Price.class));
        ((Runnable) price).run();
    }

    abstract static class Table<K extends Comparable<K>>
            extends AbstractMap<K, List<? extends Number>> implements Comparable<String> {
        Map.Entry<K, ? super Base> entry;
        abstract <T> T[] pick(List<T> from, int count);
    }

    static void showGenerics() throws Exception {
        Method pick = Table.class.getDeclaredMethod("pick", List.class, int.class);
        ParameterizedType entry = (ParameterizedType) Table.class.getDeclaredField("entry").getGenericType();
        TypeVariable<?> key = (TypeVariable<?>) entry.getActualTypeArguments()[0];
        p(Table.class.getGenericSuperclass(), Table.class.getGenericInterfaces(), Table.class.getTypeParameters(),
                Derived.class.getGenericSuperclass());
        p(entry.getRawType(), ((WildcardType) entry.getActualTypeArguments()[1]).getLowerBounds(), key.getBounds(),
                key.getGenericDeclaration());
        p(pick.getGenericReturnType(), pick.getGenericParameterTypes(), pick.getTypeParameters());
    }

    static void showThrowables() {
        Throwable outer = new IllegalStateException(new IOException("inner"));
        outer.addSuppressed(new Error());
        p(outer, outer.getCause().getMessage(), outer.getSuppressed(), outer.getStackTrace()[0].getMethodName(),
                Thread.currentThread().getStackTrace()[2].getMethodName());
        outer.initCause(null);
    }
}
