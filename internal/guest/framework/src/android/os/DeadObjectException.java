package android.os;

public class DeadObjectException extends RemoteException {}
