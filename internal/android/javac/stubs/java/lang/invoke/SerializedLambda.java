package java.lang.invoke;

public abstract class SerializedLambda {
    public abstract Object getCapturedArg(int index);

    public abstract String getFunctionalInterfaceClass();

    public abstract String getFunctionalInterfaceMethodName();

    public abstract String getFunctionalInterfaceMethodSignature();

    public abstract String getImplClass();

    public abstract int getImplMethodKind();

    public abstract String getImplMethodName();

    public abstract String getImplMethodSignature();
}
