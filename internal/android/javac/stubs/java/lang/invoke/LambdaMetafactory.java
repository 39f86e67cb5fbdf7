package java.lang.invoke;

public class LambdaMetafactory {
    public static native CallSite metafactory(MethodHandles.Lookup caller, String name, MethodType factoryType,
            MethodType interfaceMethodType, MethodHandle implementation, MethodType dynamicMethodType);

    public static native CallSite altMetafactory(MethodHandles.Lookup caller, String name, MethodType factoryType,
            Object... arguments);
}
